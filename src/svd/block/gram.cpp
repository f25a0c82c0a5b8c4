#include "svd/block/gram.hpp"

#include <bit>
#include <cmath>

#include "core/log.hpp"
#include "core/random.hpp"
#include "svd/block/condense.hpp"

namespace blendspace::svd {

/// A rank's lines in three lists, so that a product can work while rows are on the network. The
/// first and the last touch no coordinate of another node.
struct OverlapPhases {
  Buffer<LocalIndex> while_fetching;
  Buffer<LocalIndex> between;
  Buffer<LocalIndex> while_returning;
};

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

/// Moves row i, of `width` numbers, from `before[i]` to `after[i]`.
template <class T>
void move_rows(Buffer<T>& rows, std::size_t width, const Buffer<LocalIndex>& before,
               const Buffer<LocalIndex>& after) {
  Buffer<T> moved(rows.size());
  for (std::size_t i = 0; i < rows.size() / width; ++i)
    std::copy_n(&rows[before[i] * width], width, &moved[after[i] * width]);
  rows = std::move(moved);
}

template <class T, class Factor>
void scale_rows(Panel<T>& panel, Factor factor_of) {
  for (std::size_t i = 0; i < panel.size() / lanes; ++i) {
    const auto factor = static_cast<T>(factor_of(i));
    for (int l = 0; l < lanes; ++l) panel[i * lanes + l] *= factor;
  }
}

/// Collective. The ranks of a node wait for each other after every phase, so they get phases of
/// about one length. Each phase keeps the lines' `order`.
template <class T>
OverlapPhases split_for_overlap(parallel::Comm comm, const IndexMap& map,
                                const SparseLines<T>& lines, Buffer<LocalIndex> order) {
  const parallel::Nodes& nodes = parallel::Nodes::of(comm);
  if (nodes.count() == 1) return {.between = std::move(order)};
  std::vector<bool> is_far(map.owned.size(), false);
  for (const Index ghost : map.ghosts) is_far.push_back(!nodes.is_here(map.owners.owner(ghost)));
  std::vector<bool> must_wait(lines.size());
  Index free_cells = 0;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    must_wait[line] =
        std::ranges::any_of(lines[line], [&](const Cell<T>& cell) { return is_far[cell.at]; });
    if (!must_wait[line]) free_cells += std::ssize(lines[line]);
  }

  const Index phase_cells = nodes.here().min(free_cells) / 2;
  OverlapPhases phases;
  Index taken = 0;
  for (const LocalIndex line : order) {
    if (must_wait[line] || taken >= 2 * phase_cells) {
      phases.between.push_back(line);
      continue;
    }
    (taken < phase_cells ? phases.while_fetching : phases.while_returning).push_back(line);
    taken += std::ssize(lines[line]);
  }
  return phases;
}

}  // namespace

template <class T>
Gram<T>::Gram(std::shared_ptr<const Twins> classes, bool partitions)
    : twins_(std::move(classes)), matrix_(twins_->matrix) {
  const Twins& twins = *twins_;
  Condensed<T> parts;
  matrix_.comm.agree([&] { parts = condensed<T>(twins); });
  SparseLines<T>& lines = lines_.emplace(std::move(parts.lines));
  twins.add_ghosts(parts.diagonal.data(), 1);
  differences_ = std::move(parts.differences);
  if (twins.merges()) twins.add_ghosts(differences_.data(), 1);
  map_ = partitions && matrix_.comm.size() > 1 ? partition_lines(twins, lines) : natural_map(twins);
  places_.resize(rows() + map_.ghosts.size());
  arrange(lines, find_regions(lines, places_.size()));
  const Buffer<double> diagonal = from_natural_->fetch(parts.diagonal.data());
  diagonal_.assign(diagonal.begin(), diagonal.end());
  if (matrix_.is_centred()) prepare_centring();
}

template <class T>
void Gram<T>::arrange(const SparseLines<T>& lines, const Regions& regions) {
  cohesion_ = regions.cohesion(lines);
  const Buffer<LocalIndex> uses = count_uses(lines, places_.size());
  place_by_region(regions, uses, 0, rows(), places_);
  link_ghosts(regions, uses);
  Buffer<Index> by_place(rows());
  for (std::size_t i = 0; i < rows(); ++i) by_place[places_[i]] = map_.owned[i];
  from_natural_.emplace(matrix_.comm, twins_->classes, by_place);
  if (twins_->merges()) {
    Buffer<double> weights(twins_->classes.size());
    for (std::size_t c = 0; c < weights.size(); ++c) weights[c] = std::sqrt(twins_->members(c));
    weights_ = from_natural_->fetch(weights.data());
  }
  pack(lines, regions, uses);
}

template <class T>
void Gram<T>::link_ghosts(const Regions& regions, const Buffer<LocalIndex>& uses) {
  const Buffer<Index>& ghosts = map_.ghosts;
  // Each owner's ghosts stay together, as they arrive.
  for (auto first = ghosts.begin(), end = first; first != ghosts.end(); first = end) {
    end = std::lower_bound(first, ghosts.end(), map_.owners.end(map_.owners.owner(*first)));
    place_by_region(regions, uses, rows() + (first - ghosts.begin()),
                    rows() + (end - ghosts.begin()), places_);
  }
  Buffer<Index> wanted(ghosts.size());
  for (std::size_t g = 0; g < wanted.size(); ++g) wanted[places_[rows() + g] - rows()] = ghosts[g];
  ghosts_.emplace(matrix_.comm, map_.owners, wanted).renumber_owned(places_);
}

template <class T>
void Gram<T>::pack(const SparseLines<T>& lines, const Regions& regions,
                   const Buffer<LocalIndex>& uses) {
  const std::vector<bool> follows = find_followers(lines, places_.size());
  const OverlapPhases phases =
      split_for_overlap(matrix_.comm, map_, lines, regions.order(lines, follows));
  matrix_.comm.agree([&] {
    while_fetching_.emplace(lines, follows, phases.while_fetching, places_, uses);
    between_.emplace(lines, follows, phases.between, places_, uses);
    while_returning_.emplace(lines, follows, phases.while_returning, places_, uses);
    for (Panel<T>& panel : work_) panel.reserve(places_.size() * lanes);
  });
}

template <class T>
Panel<T> Gram<T>::placed_exactly(const Panel<T>& natural) const {
  Panel<T> panel = from_natural_->fetch(natural.data(), lanes);
  if (twins_->merges()) scale_rows(panel, [&](std::size_t i) { return weights_[i]; });
  return panel;
}

template <class T>
Panel<T> Gram<T>::natural(const Panel<T>& placed) const {
  Panel<T> panel(twins_->classes.size() * lanes);
  from_natural_->reduce(placed.data(), panel.data(), lanes,
                        [](T /*old*/, T given) { return given; });
  if (twins_->merges())
    scale_rows(panel, [&](std::size_t c) { return 1 / std::sqrt(twins_->members(c)); });
  return panel;
}

template <class T>
void Gram<T>::prepare_centring() {
  const TallMatrix& matrix = matrix_;
  // (B − a bᵀ)ᵀ(B − a bᵀ) = BᵀB − c bᵀ − b cᵀ + aᵀa b bᵀ, with c = Bᵀa.
  Buffer<double> image(matrix.local_coordinates(), 0.0);
  double squares = 0;
  for (Index line = 0; line < matrix.lines.size(); ++line) {
    const double shift = matrix.line_shift[line];
    squares += shift * shift;
    matrix.for_each_cell(line, [&](LocalIndex at, double value) { image[at] += shift * value; });
  }
  matrix.add_ghosts(image.data(), 1);
  Panel<T> columns(matrix.coordinates.size() * lanes, T{0});
  for (Index i = 0; i < matrix.coordinates.size(); ++i) {
    columns[i * lanes] = static_cast<T>(matrix.coordinate_shift[i]);
    columns[i * lanes + 1] = static_cast<T>(image[i]);
  }
  centring_ = placed_means(std::move(columns));
  centring_mix_ = Dense::Zero(lanes, lanes);
  centring_mix_(0, 0) = matrix.comm.sum(squares);
  centring_mix_(0, 1) = centring_mix_(1, 0) = -1;
}

template <class T>
void Gram<T>::apply(const Panel<T>& x, Panel<T>& y, double root, double scale) {
  const std::size_t owned = rows() * lanes;
  // The ghosts' rows lie past the panels' size, within their capacity.
  work_[0].resize(places_.size() * lanes);
  y.resize(work_[0].size());
  const parallel::StridedRows<T> x_ghosts{work_[0].data() + owned, lanes};
  const parallel::StridedRows<const T> y_ghosts{y.data() + owned, lanes};
  const auto let_messages_move = [&] { transfer_.progress(); };
  transfer_.begin_fetch(*ghosts_, {x.data(), lanes}, x_ghosts);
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
  while_fetching_->add_product(x.data(), y.data(), static_cast<T>(scale), let_messages_move);
  transfer_.end_fetch(*ghosts_, x_ghosts);
  between_->add_product(x.data(), y.data(), static_cast<T>(scale));
  transfer_.begin_reduce(*ghosts_, y_ghosts);
  while_returning_->add_product(x.data(), y.data(), static_cast<T>(scale), let_messages_move);
  transfer_.end_reduce(*ghosts_, y_ghosts, {y.data(), lanes});
  work_[0].resize(owned);
  y.resize(owned);
  if (matrix_.is_centred()) add_centring(x, y, scale);
}

template <class T>
void Gram<T>::add_centring(const Panel<T>& x, Panel<T>& y, double scale) const {
  const Dense along = linalg::inner_products<T>(matrix_.comm, {&centring_}, x);
  linalg::combine<T>({&centring_}, scale * centring_mix_ * along, {&y, 1}, true);
}

template <class T>
Panel<T> Gram<T>::polynomial(const Panel<T>& x, std::span<const double> roots, double scale,
                             const PanelList<T>& deflated) {
  // The first factor reads `x` where it lies, unless it needs room for ghosts.
  const Panel<T>* input = &x;
  if (!map_.ghosts.empty()) {
    work_[0].resize(x.size());
    std::copy(x.begin(), x.end(), work_[0].begin());
    input = &work_[0];
  }
  for (const double root : roots) {
    check_in();
    apply(*std::exchange(input, &work_[0]), work_[1], root, scale);
    std::swap(work_[0], work_[1]);
    if (!deflated.empty()) linalg::project_out(matrix_.comm, deflated, work_[0]);
  }
  Panel<T> result(x.size());
  if (map_.ghosts.empty()) return std::exchange(work_[0], std::move(result));
  std::copy(work_[0].begin(), work_[0].end(), result.begin());
  return result;
}

template <class T>
void Gram<T>::rearrange(const Panel<T>& guide, std::vector<Panel<T>*> panels) {
  if (!lines_) return;
  const SparseLines<T> lines = std::move(*lines_);
  settle();
  constexpr int signs = 10;
  Panel<T>& x = work_[0];
  x.resize(places_.size() * lanes);
  std::ranges::copy(guide, x.begin());
  ghosts_->fetch_into(x.data(), lanes, x.data() + rows() * lanes);
  Regions regions{std::size_t{1} << signs, Buffer<LocalIndex>(places_.size(), 0)};
  for (std::size_t i = 0; i < places_.size(); ++i) {
    for (int l = 0; l < signs; ++l)
      regions.of_coordinate[i] =
          2 * regions.of_coordinate[i] + (x[std::size_t{places_[i]} * lanes + l] > 0 ? 1 : 0);
  }
  constexpr double worthwhile = 1.5;
  if (matrix_.comm.sum(regions.cohesion(lines) - worthwhile * cohesion_) <= 0) return;
  const Buffer<LocalIndex> before = places_;
  arrange(lines, regions);
  panels.push_back(&centring_);
  for (Panel<T>* panel : panels) move_rows(*panel, lanes, before, places_);
  move_rows(diagonal_, 1, before, places_);
}

template <class T>
Panel<T> Gram<T>::random_panel(std::uint64_t seed) const {
  const parallel::Partition& coordinates = matrix_.coordinates;
  // Each member adds its own numbers, so that a twin which was missed changes nothing.
  Panel<T> sums((twins_->merges() ? twins_->local_classes() : twins_->classes.size()) * lanes,
                T{0});
  for (Index i = 0; i < coordinates.size(); ++i) {
    Random random(mix(seed, coordinates.begin() + i));
    T* row = &sums[twins_->class_of(i) * lanes];
    for (int l = 0; l < lanes; l += 4) {
      const auto numbers = std::bit_cast<std::array<std::int16_t, 4>>(random.next());
      for (int j = 0; j < 4; ++j) row[l + j] += (numbers[j] + T{0.5}) * T{0x1p-15};
    }
  }
  if (twins_->merges()) twins_->add_ghosts(sums.data(), lanes);
  Panel<T> panel = from_natural_->fetch(sums.data(), lanes);
  if (twins_->merges()) scale_rows(panel, [&](std::size_t i) { return 1 / weights_[i]; });
  return panel;
}

template class Gram<float>;
template class Gram<double>;

}  // namespace blendspace::svd
