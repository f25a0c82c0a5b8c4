#include "linalg/gram.hpp"

#include <bit>

#include "core/random.hpp"

namespace blendspace::linalg {
namespace {

/// Gives coordinates first..end the places first..end: region by region, and within one by falling
/// power of two of their use. Rows that are used together then share pages, and a miss of the page
/// table's cache costs more than one of the data's.
void place_by_region(const Regions& regions, const Buffer<LocalIndex>& uses, std::size_t first,
                     std::size_t end, Buffer<LocalIndex>& places) {
  constexpr std::size_t classes = 16;
  const auto key = [&](std::size_t i) {
    const std::size_t region = regions.count > 1 ? regions.of_coordinate[i] : 0;
    return region * classes + std::max<std::size_t>(std::countl_zero(uses[i] | 1U), classes) -
           classes;
  };
  std::vector<std::size_t> next(regions.count * classes + 1, 0);
  next[0] = first;
  for (std::size_t i = first; i < end; ++i) ++next[key(i) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (std::size_t i = first; i < end; ++i) places[i] = static_cast<LocalIndex>(next[key(i)]++);
}

template <class T, class Visit>
void for_each_asked(const Buffer<LocalIndex>& asked, T* rows, T* parcel, Visit visit) {
  constexpr std::size_t ahead = 48;
  simd::dispatch([&](auto width) {
    for (std::size_t i = 0; i < asked.size(); ++i) {
      __builtin_prefetch(rows + std::size_t{asked[std::min(i + ahead, asked.size() - 1)]} * lanes);
      visit(width, rows + std::size_t{asked[i]} * lanes, parcel + i * lanes);
    }
  });
}

}  // namespace

template <class T>
Gram<T>::Gram(const TallMatrix& matrix) : matrix_(matrix), places_(matrix.local_coordinates()) {
  arrange(find_regions(matrix));
}

template <class T>
void Gram<T>::arrange(const Regions& regions) {
  const TallMatrix& matrix = matrix_;
  const parallel::Comm comm = matrix.comm;
  cohesion_ = regions.cohesion(matrix);
  Buffer<LocalIndex> uses(places_.size(), 0);
  for (Index line = 0; line < matrix.lines.size(); ++line) {
    matrix.for_each_cell(line, [&](LocalIndex at, double /*value*/) { ++uses[at]; });
  }
  place_by_region(regions, uses, 0, rows(), places_);
  // Each owner's ghosts stay together, as they arrive.
  parallel::Counts ghosts_of(comm.size(), 0);
  for (const Index ghost : matrix.ghosts) ++ghosts_of[matrix.coordinates.owner(ghost)];
  std::size_t first = rows();
  for (const Index count : ghosts_of) {
    place_by_region(regions, uses, first, first + count, places_);
    first += count;
  }
  Buffer<Index> wanted(matrix.ghosts.size());
  for (std::size_t g = 0; g < wanted.size(); ++g)
    wanted[places_[rows() + g] - rows()] = matrix.ghosts[g];
  parallel::Halo& halo = halo_.emplace(comm, matrix.coordinates, wanted);
  halo.renumber_owned(places_);

  comm.agree([&] {
    lines_.emplace(matrix, regions, places_, uses);
    parcel_.resize(halo.asked().size() * lanes);
    for (Panel<T>& panel : work_) panel.resize(places_.size() * lanes);
  });
  matrix.add_ghosts(lines_->diagonal.data(), 1);
  diagonal_.resize(rows());
  for (std::size_t i = 0; i < rows(); ++i)
    diagonal_[places_[i]] = static_cast<T>(lines_->diagonal[i]);
  release(lines_->diagonal);
  if (matrix.is_centred()) prepare_centring();
}

template <class T>
void Gram<T>::prepare_centring() {
  const TallMatrix& matrix = matrix_;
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
  centring_mix_(0, 0) = matrix.comm.sum(squares);
  centring_mix_(0, 1) = centring_mix_(1, 0) = -1;
}

template <class T>
void Gram<T>::fetch_ghosts(Panel<T>& x) {
  for_each_asked(halo_->asked(), x.data(), parcel_.data(), [](auto width, const T* row, T* packed) {
    simd::Lanes<T, width>::load(row).store(packed);
  });
  halo_->send_parcel(parcel_.data(), lanes, x.data() + rows() * lanes);
}

template <class T>
void Gram<T>::apply(Panel<T>& x, Panel<T>& y, double root, double scale) {
  const std::size_t owned = rows() * lanes;
  // The ghosts' rows lie past the panels' size, within their capacity.
  x.resize(places_.size() * lanes);
  y.resize(x.size());
  fetch_ghosts(x);
  simd::dispatch([&](auto width) {
    using L = simd::Lanes<T, width>;
    const T* from = x.data();
    T* to = y.data();
    const auto shift = static_cast<T>(root);
    const auto factor = static_cast<T>(scale);
    for (std::size_t i = 0; i < diagonal_.size(); ++i)
      (factor * (diagonal_[i] - shift) * L::load(from + i * lanes)).store(to + i * lanes);
  });
  std::fill(y.begin() + owned, y.end(), T{0});
  lines_->add_product(x.data(), y.data(), static_cast<T>(scale));
  halo_->return_parcel(y.data() + owned, lanes, parcel_.data());
  for_each_asked(halo_->asked(), y.data(), parcel_.data(), [](auto width, T* row, const T* packed) {
    simd::Lanes<T, width>::load(packed).add_to(row);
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
void Gram<T>::rearrange(const Panel<T>& guide, const std::vector<Panel<T>*>& panels) {
  constexpr int signs = 10;
  Panel<T>& x = work_[0];
  x.resize(places_.size() * lanes);
  std::ranges::copy(guide, x.begin());
  fetch_ghosts(x);
  Regions regions{std::size_t{1} << signs, Buffer<LocalIndex>(places_.size(), 0)};
  for (std::size_t i = 0; i < places_.size(); ++i) {
    for (int l = 0; l < signs; ++l)
      regions.of_coordinate[i] =
          2 * regions.of_coordinate[i] + (x[place(i) * lanes + l] > 0 ? 1 : 0);
  }
  constexpr double worthwhile = 1.5;
  if (matrix_.comm.sum(regions.cohesion(matrix_) - worthwhile * cohesion_) <= 0) return;
  const Buffer<LocalIndex> before = places_;
  arrange(regions);
  Panel<T> moved(rows() * lanes);
  for (Panel<T>* panel : panels) {
    for (std::size_t i = 0; i < rows(); ++i)
      std::copy_n(&(*panel)[std::size_t{before[i]} * lanes], lanes, &moved[place(i) * lanes]);
    std::swap(*panel, moved);
  }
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
