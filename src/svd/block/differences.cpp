#include "svd/block/differences.hpp"

#include <cmath>
#include <map>

namespace blendspace::svd {

using simd::lanes;

TwinDifferences::TwinDifferences(const Twins& twins, const Buffer<double>& eigenvalues, Index rank)
    : twins_(twins), rank_(rank) {
  if (!twins.merges()) return;
  // The matrix's norm is about 1, so less than this is the square of its cells' rounding.
  constexpr double least_eigenvalue = 1e-24;
  const auto keep_largest = [&](std::vector<Contrast>& contrasts) {
    const auto end = contrasts.begin() + std::min(rank + 1, std::ssize(contrasts));
    // In float32, so that rounding does not choose among equal values.
    std::ranges::partial_sort(contrasts, end, {}, [](const Contrast& c) {
      return std::tuple(-static_cast<float>(c.eigenvalue), c.twin_class, c.position);
    });
    contrasts.erase(end, contrasts.end());
  };
  for (Index c = 0; c < twins.classes.size(); ++c) {
    if (eigenvalues[c] < least_eigenvalue) continue;
    for (Index position = 1; position < std::min(twins.members(c), rank + 2); ++position)
      contrasts_.push_back({eigenvalues[c], twins.classes.begin() + c, position});
  }
  keep_largest(contrasts_);
  contrasts_ = twins.matrix.comm.all_gather(contrasts_);
  keep_largest(contrasts_);
}

std::vector<double> TwinDifferences::eigenvalues() const {
  std::vector<double> values(contrasts_.size());
  std::ranges::transform(contrasts_, values.begin(), &Contrast::eigenvalue);
  return values;
}

template <class T>
void TwinDifferences::append_vectors(std::span<const Contrast> chosen, Panels<T>& panels) const {
  const TallMatrix& matrix = twins_.matrix;
  std::map<Index, std::vector<Index>> own_members;
  for (const Contrast& contrast : chosen) own_members[contrast.twin_class];
  for (Index i = 0; i < matrix.coordinates.size(); ++i) {
    const auto local = static_cast<Index>(twins_.class_of(i));
    const Index owned = twins_.classes.size();
    const auto found = own_members.find(local < owned ? twins_.classes.begin() + local
                                                      : twins_.ghosts[local - owned]);
    if (found != own_members.end()) found->second.push_back(i);
  }
  std::vector<Index> counts;
  for (const Contrast& contrast : chosen)
    counts.push_back(std::ssize(own_members[contrast.twin_class]));
  const std::vector<Index> before = matrix.comm.sums_before(counts);

  for (std::size_t j = 0; j < chosen.size(); ++j) {
    if (j % lanes == 0) panels.emplace_back(matrix.coordinates.size() * lanes, T{0});
    const std::vector<Index>& members = own_members[chosen[j].twin_class];
    const Index last = chosen[j].position;
    const double unit = 1 / std::sqrt(static_cast<double>(last * (last + 1)));
    for (Index m = 0; m < counts[j] && before[j] + m <= last; ++m) {
      panels.back()[members[m] * lanes + j % lanes] =
          static_cast<T>(before[j] + m < last ? unit : -static_cast<double>(last) * unit);
    }
  }
}

void TwinDifferences::add_to(Spectrum& spectrum) const {
  std::vector<double> merged = spectrum.values;
  std::erase_if(merged, [](double value) { return value < 0; });
  std::ranges::sort(merged, std::greater());
  Index count = 0;
  const auto value_of = [&](Index c) { return std::sqrt(contrasts_[c].eigenvalue); };
  const auto displaced_by = [&](Index c) {
    return rank_ - 1 - c < std::ssize(merged) ? merged[rank_ - 1 - c] : 0;
  };
  for (; count < std::min(rank_, std::ssize(contrasts_)) && value_of(count) > displaced_by(count);
       ++count)
    spectrum.next_value = std::max(spectrum.next_value, displaced_by(count));
  if (count < std::ssize(contrasts_))
    spectrum.next_value = std::max(spectrum.next_value, value_of(count));
  if (count == 0) return;

  std::visit(
      [&](auto& panels) {
        for (auto& panel : panels) panel = twins_.expanded(std::move(panel));
        append_vectors(std::span(contrasts_).first(count), panels);
      },
      spectrum.vectors);
  for (Index c = 0; c < count; ++c) spectrum.values.push_back(value_of(c));
  spectrum.values.resize(simd::padded(spectrum.values.size()), -1);
  spectrum.twins = nullptr;
}

}  // namespace blendspace::svd
