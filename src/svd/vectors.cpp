#include <algorithm>

#include "core/simd.hpp"
#include "svd/checked.hpp"

namespace blendspace::svd {
namespace {

using simd::lanes;

/// The short vectors of the triplets, by class, row-major and padded, with room for the ghosts'
/// rows.
template <class T>
Buffer<T> gather_rows(const Twins& twins, const Panels<T>& panels,
                      const std::vector<Triplet>& triplets, const std::vector<double>& signs) {
  const std::size_t width = simd::padded(triplets.size());
  Buffer<T> rows;
  rows.reserve(twins.local_classes() * width);
  rows.resize(twins.classes.size() * width);
  std::vector<const T*> sources;
  sources.reserve(triplets.size());
  for (const Triplet& triplet : triplets)
    sources.push_back(panels[triplet.lane / lanes].data() + triplet.lane % lanes);
  for (Index i = 0; i < twins.classes.size(); ++i) {
    T* row = &rows[i * width];
    for (std::size_t j = 0; j < sources.size(); ++j)
      row[j] = static_cast<T>(signs[j]) * sources[j][i * lanes];
    std::fill(row + sources.size(), row + width, T{0});
  }
  return rows;
}

template <class T, class Out>
void produce_lines(const Twins& twins, const Buffer<T>& rows, const std::vector<double>& along,
                   const std::vector<double>& inverses, std::size_t rank, Index first, Index count,
                   Out* out) {
  constexpr Index cells_ahead = 8;
  const TallMatrix& matrix = twins.matrix;
  const std::size_t stride = inverses.size();
  std::vector<double> sums(stride);
  simd::dispatch([&](auto width) {
    using L = simd::Lanes<double, width>;
    for (Index line = first; line < first + count; ++line, out += rank) {
      const double shift = matrix.is_centred() ? matrix.line_shift[line] : 0;
      for (std::size_t l = 0; l < stride; l += lanes) (-shift * L::load(&along[l])).store(&sums[l]);
      matrix.for_each_cell(
          line, cells_ahead,
          [&](std::size_t at) {
            const T* row = &rows[twins.class_of(at) * stride];
            for (std::size_t l = 0; l < stride; l += lanes) simd::prefetch(row + l);
          },
          [&, to = sums.data()](std::size_t at, double value) {
            const T* row = &rows[twins.class_of(at) * stride];
            for (std::size_t l = 0; l < stride; l += lanes)
              (value * L::load(row + l)).add_to(to + l);
          });
      for (std::size_t l = 0; l < rank; ++l) out[l] = static_cast<Out>(sums[l] * inverses[l]);
    }
  });
}

/// Calls `produce` with the output as numbers of the stored type.
template <class Produce>
SingularVectors typed(const parallel::Partition& owners, Element stored, Produce produce) {
  return {owners, stored, [=](Index first, Index count, void* out) {
            if (stored == Element::float32) return produce(first, count, static_cast<float*>(out));
            produce(first, count, static_cast<double*>(out));
          }};
}

}  // namespace

BothSides vectors_of(const std::shared_ptr<const TallMatrix>& matrix, Spectrum spectrum,
                     const std::vector<Triplet>& triplets, Element stored, bool signed_by_long,
                     bool wants_long) {
  const std::shared_ptr<const Twins> twins = classes_of(*matrix, spectrum);
  const std::size_t rank = triplets.size();
  const std::size_t stride = simd::padded(rank);
  std::vector<double> signs;
  std::vector<double> inverses(stride, 0.0);
  for (const Triplet& triplet : triplets) {
    inverses[signs.size()] = 1 / triplet.divisor;
    signs.push_back(signed_by_long ? triplet.long_sign : triplet.short_sign);
  }
  BothSides sides = std::visit(
      [&]<class T>(Panels<T>& panels) -> BothSides {
        const auto rows = std::make_shared<Buffer<T>>(gather_rows(*twins, panels, triplets, signs));
        release(panels);
        if (wants_long || twins->merges()) twins->append_ghosts(*rows, stride);
        return {typed(matrix->coordinates, stored,
                      [=](Index first, Index count, auto* out) {
                        for (Index i = 0; i < count; ++i)
                          std::copy_n(&(*rows)[twins->class_of(first + i) * stride], rank,
                                      out + i * rank);
                      }),
                typed(matrix->lines, stored,
                      [=, owner = matrix, along = twins->along_shift(*rows, stride)](
                          Index first, Index count, auto* out) {
                        produce_lines(*twins, *rows, along, inverses, rank, first, count, out);
                      })};
      },
      spectrum.vectors);
  if (!wants_long) sides.over_lines.produce = nullptr;
  if (!wants_long || spectrum.long_vectors.empty()) return sides;
  const auto given = std::make_shared<Panels<double>>(std::move(spectrum.long_vectors));
  sides.over_lines = typed(matrix->lines, stored, [=](Index first, Index count, auto* out) {
    for (Index i = first; i < first + count; ++i) {
      for (std::size_t j = 0; j < rank; ++j)
        *out++ =
            signs[j] * (*given)[triplets[j].lane / lanes][i * lanes + triplets[j].lane % lanes];
    }
  });
  return sides;
}

}  // namespace blendspace::svd
