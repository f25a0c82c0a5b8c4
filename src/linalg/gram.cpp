#include "linalg/gram.hpp"

#include <bit>

#include "core/random.hpp"

namespace blendspace::linalg {
namespace {

/// Gives coordinates first..end the places first..end, by falling power of two of their use.
void place_by_use(const Buffer<LocalIndex>& uses, std::size_t first, std::size_t end,
                  Buffer<LocalIndex>& places) {
  std::array<std::size_t, 34> next{first};
  for (std::size_t i = first; i < end; ++i) ++next[std::countl_zero(uses[i]) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (std::size_t i = first; i < end; ++i)
    places[i] = static_cast<LocalIndex>(next[std::countl_zero(uses[i])]++);
}

}  // namespace

template <class T>
Gram<T>::Gram(const TallMatrix& matrix)
    : matrix_(matrix), places_(matrix.local_coordinates()), wanted_from_(matrix.comm.size(), 0) {
  const parallel::Comm comm = matrix.comm;
  Buffer<LocalIndex> uses(places_.size(), 0);
  for (Index line = 0; line < matrix.lines.size(); ++line) {
    matrix.for_each_cell(line, [&](LocalIndex at, double /*value*/) { ++uses[at]; });
  }
  place_by_use(uses, 0, rows(), places_);
  for (const Index ghost : matrix.ghosts) ++wanted_from_[matrix.coordinates.owner(ghost)];
  std::size_t first = rows();
  for (const Index count : wanted_from_) {
    place_by_use(uses, first, first + count, places_);
    first += count;
  }
  Buffer<Index> wanted(matrix.ghosts.size());
  for (std::size_t g = 0; g < wanted.size(); ++g)
    wanted[places_[rows() + g] - rows()] = matrix.ghosts[g];
  asked_by_ = incoming_counts(comm, wanted_from_);
  for (const Index coordinate : exchange(comm, wanted.data(), wanted_from_, asked_by_)) {
    asked_.push_back(places_[coordinate - matrix.coordinates.begin()]);
  }

  comm.agree([&] {
    lines_.emplace(matrix, places_);
    parcel_.resize(asked_.size() * lanes);
    for (Panel<T>& panel : work_) panel.resize(places_.size() * lanes);
  });
  matrix.add_ghosts(lines_->diagonal.data(), 1);
  diagonal_.resize(rows());
  for (std::size_t i = 0; i < rows(); ++i)
    diagonal_[places_[i]] = static_cast<T>(lines_->diagonal[i]);
  release(lines_->diagonal);

  if (!matrix.is_centred()) return;
  // (B − a bᵀ)ᵀ(B − a bᵀ) = BᵀB − c bᵀ − b cᵀ + aᵀa b bᵀ, with c = Bᵀa.
  Buffer<double> image(places_.size(), 0.0);
  double squares = 0;
  for (Index line = 0; line < matrix.lines.size(); ++line) {
    const double shift = matrix.line_shift[line];
    squares += shift * shift;
    matrix.for_each_cell(line, [&](LocalIndex at, double value) { image[at] += shift * value; });
  }
  matrix.add_ghosts(image.data(), 1);
  centring_.assign(rows() * lanes, T{0});
  for (std::size_t i = 0; i < rows(); ++i) {
    centring_[place(i) * lanes] = static_cast<T>(matrix.coordinate_shift[i]);
    centring_[place(i) * lanes + 1] = static_cast<T>(image[i]);
  }
  centring_mix_ = Dense::Zero(lanes, lanes);
  centring_mix_(0, 0) = comm.sum(squares);
  centring_mix_(0, 1) = centring_mix_(1, 0) = -1;
}

template <class T>
void Gram<T>::apply(Panel<T>& x, Panel<T>& y, double root, double scale) {
  const parallel::Comm comm = matrix_.comm;
  constexpr std::size_t row_bytes = lanes * sizeof(T);
  const std::size_t owned = rows() * lanes;
  // The ghosts' rows lie past the panels' size, within their capacity.
  x.resize(places_.size() * lanes);
  y.resize(x.size());
  simd::dispatch([&](auto width) {
    using L = simd::Lanes<T, width>;
    for (std::size_t i = 0; i < asked_.size(); ++i)
      L::load(&x[std::size_t{asked_[i]} * lanes]).store(&parcel_[i * lanes]);
    const T* from = x.data();
    T* to = y.data();
    const auto shift = static_cast<T>(root);
    const auto factor = static_cast<T>(scale);
    for (std::size_t i = 0; i < diagonal_.size(); ++i)
      (factor * (diagonal_[i] - shift) * L::load(from + i * lanes)).store(to + i * lanes);
  });
  std::fill(y.begin() + owned, y.end(), T{0});
  exchange_bytes(comm, row_bytes, parcel_.data(), asked_by_, x.data() + owned, wanted_from_);
  lines_->add_product(x.data(), y.data(), static_cast<T>(scale));
  exchange_bytes(comm, row_bytes, y.data() + owned, wanted_from_, parcel_.data(), asked_by_);
  simd::dispatch([&](auto width) {
    for (std::size_t i = 0; i < asked_.size(); ++i)
      simd::Lanes<T, width>::load(&parcel_[i * lanes]).add_to(&y[std::size_t{asked_[i]} * lanes]);
  });
  x.resize(owned);
  y.resize(owned);
  if (matrix_.is_centred()) add_centring(x, y, scale);
}

template <class T>
void Gram<T>::add_centring(const Panel<T>& x, Panel<T>& y, double scale) const {
  const Dense along = inner_products<T>(matrix_.comm, {&centring_}, x);
  combine<T>({&centring_}, scale * centring_mix_ * along, {&y, 1}, true);
}

template <class T>
Panel<T> Gram<T>::polynomial(const Panel<T>& x, std::span<const double> roots, double scale,
                             const PanelList<T>& deflated) {
  work_[0].resize(x.size());
  std::copy(x.begin(), x.end(), work_[0].begin());
  for (const double root : roots) {
    apply(work_[0], work_[1], root, scale);
    std::swap(work_[0], work_[1]);
    if (!deflated.empty()) project_out(matrix_.comm, deflated, work_[0]);
  }
  Panel<T> result(x.size());
  if (matrix_.ghosts.empty()) return std::exchange(work_[0], std::move(result));
  std::copy(work_[0].begin(), work_[0].end(), result.begin());
  return result;
}

template <class T>
Panel<T> Gram<T>::random_panel(std::uint64_t seed) const {
  Panel<T> panel(rows() * lanes);
  for (std::size_t i = 0; i < rows(); ++i) {
    Random random(mix(seed, matrix_.coordinates.begin() + i));
    for (int l = 0; l < lanes; l += 4) {
      const auto numbers = std::bit_cast<std::array<std::int16_t, 4>>(random.next());
      for (int j = 0; j < 4; ++j)
        panel[place(i) * lanes + l + j] = (numbers[j] + T{0.5}) * T{0x1p-15};
    }
  }
  return panel;
}

template class Gram<float>;
template class Gram<double>;

}  // namespace blendspace::linalg
