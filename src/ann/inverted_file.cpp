#include "ann/inverted_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/simd.hpp"

namespace blendspace::ann {
namespace {

constexpr model::Checking later = model::Checking::by_the_reader;

/// The best member of a cluster is hoped to lie this share of its radius towards the query.
/// `tests/bench/index.py` measures what it gives.
constexpr float hoped_reach = 0.35F;
/// The cells of the likeliest parts are assessed: so many, and one more for every so many vectors
/// that are to be compared.
constexpr Index fewest_assessed_cells = 384;
constexpr Index compared_per_assessed_cell = 8;
/// Where too few are allowed, a search compares up to this many times as many.
constexpr Index most_overrun = 16;

template <int Bytes>
float product_with_code(simd::Width<Bytes> /*width*/, const float* query, const std::int8_t* code,
                        std::size_t length) {
  using Floats = simd::Lanes<float, Bytes>;
  using Narrow = typename Floats::template Vector<std::int8_t>;
  using Short = typename Floats::template Vector<std::int16_t>;
  using Whole = typename Floats::template Vector<std::int32_t>;
  using Real = typename Floats::template Vector<float>;
  Floats sum{};
  for (std::size_t i = 0; i < length; i += simd::lanes) {
    Floats widened;
    for (int p = 0; p < Floats::parts; ++p) {
      // In one step, the compiler would convert number by number.
      const Narrow bytes = *reinterpret_cast<const Narrow*>(code + i + p * Floats::per_part);
      widened.part[p] = __builtin_convertvector(
          __builtin_convertvector(__builtin_convertvector(bytes, Short), Whole), Real);
    }
    sum += widened * Floats::load(query + i);
  }
  return sum.sum();
}

/// Takes the best out of a heap.
Index take_likeliest(std::vector<Scored>& heap) {
  std::ranges::pop_heap(heap, {}, &Scored::score);
  const Index likeliest = heap.back().item;
  heap.pop_back();
  return likeliest;
}

}  // namespace

InvertedFile::Level::Level(const model::File& file, const LevelPaths& paths)
    : centroids(file, paths.centroids, later),
      extents(file, paths.extents, later),
      starts(file, paths.starts, later) {}

void InvertedFile::Level::assess(const Lookup& lookup, Index first, Index end,
                                 std::vector<Scored>& hopes) const {
  centroids.check(first, end);
  extents.check(first, end);
  const float* query = lookup.query.data();
  const std::size_t width = lookup.query.size();
  hopes.resize(hopes.size() + (end - first));
  Scored* next = hopes.data() + hopes.size() - (end - first);
  simd::dispatch([&](auto lanes) {
    const float reach = hoped_reach * std::sqrt(simd::dot(lanes, query, query, width));
    for (Index c = first; c < end; ++c) {
      const float hope =
          simd::dot(lanes, query, &centroids[c * width], width) + reach * extents[c].radius;
      *next++ = {c, lookup.is_by_cosine ? hope / extents[c].mean_length : hope};
    }
  });
}

std::pair<Index, Index> InvertedFile::Level::members(Index cluster) const {
  starts.check(cluster, cluster + 2);
  return {starts[cluster], starts[cluster + 1]};
}

InvertedFile::InvertedFile(const model::File& file, const std::string& group)
    : paths_(group),
      width_(file.width(paths_.codes)),
      parts_(file, paths_.parts),
      cells_(file, paths_.cells),
      entries_(file, paths_.entries, later),
      codes_(file, paths_.codes, later) {
  if (width_ % simd::lanes != 0 || parts_.centroids.size() != parts_.extents.size() * width_ ||
      cells_.centroids.size() != cells_.extents.size() * width_)
    file.fail_damaged(group);
}

std::vector<Scored> InvertedFile::likely_cells(const Lookup& lookup) const {
  std::vector<Scored> parts;
  parts_.assess(lookup, 0, std::ssize(parts_.extents), parts);
  std::ranges::make_heap(parts, {}, &Scored::score);
  std::vector<Scored> cells;
  const Index wanted = fewest_assessed_cells + lookup.compared / compared_per_assessed_cell;
  while (!parts.empty() && std::ssize(cells) < wanted) {
    const auto [first, end] = parts_.members(take_likeliest(parts));
    cells_.assess(lookup, first, end, cells);
  }
  std::ranges::make_heap(cells, {}, &Scored::score);
  return cells;
}

void InvertedFile::scan(const Lookup& lookup, Index first, Index end, Best& best) const {
  entries_.check(first, end);
  codes_.check(first, end);
  constexpr Index slab = 128;
  std::array<float, slab> products;
  for (; first < end; first += slab) {
    const Index count = std::min(slab, end - first);
    simd::dispatch([&](auto lanes) {
      for (Index i = 0; i < count; ++i)
        products[i] =
            product_with_code(lanes, lookup.query.data(), &codes_[(first + i) * width_], width_);
    });
    for (Index i = 0; i < count; ++i) {
      const Entry& entry = entries_[first + i];
      const float score =
          products[i] * entry.inverse_code_length * (lookup.is_by_cosine ? 1 : entry.length);
      if (best.admits(score) && lookup.allows(entry.item)) best.offer(entry.item, score);
    }
  }
}

std::vector<Scored> InvertedFile::search(const Lookup& lookup) const {
  std::vector<Scored> cells = likely_cells(lookup);
  Best best(lookup.wanted);
  Index compared = 0;
  while (!cells.empty() &&
         compared < lookup.compared * (best.size() < lookup.wanted ? most_overrun : 1)) {
    const auto [first, end] = cells_.members(take_likeliest(cells));
    // Only equal vectors make a cell so large, and then any of them will do.
    const Index count = std::min(end - first, 2 * lookup.compared);
    scan(lookup, first, first + count, best);
    // Such a cell must not keep all others out.
    compared += std::min(count, lookup.compared / 4 + 1);
  }
  return best.take();
}

}  // namespace blendspace::ann
