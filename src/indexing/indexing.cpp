#include "indexing/indexing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ann/inverted_file.hpp"
#include "core/log.hpp"
#include "core/random.hpp"
#include "core/simd.hpp"
#include "core/sorted.hpp"
#include "indexing/k_means.hpp"
#include "parallel/exchange.hpp"
#include "parallel/structs.hpp"

namespace blendspace::indexing {
namespace {

/// On average. A search assesses a centroid for every cell, and compares whole cells.
constexpr std::size_t cell_size = 192;
/// k-means is run on so many vectors for each cluster.
constexpr std::size_t sampled_per_part = 96;
constexpr std::size_t sampled_per_cell = 24;

/// Positions in a `Coded`.
using Members = std::span<const std::size_t>;

struct Coded {
  void add(Index item, std::span<const float> vector) {
    constexpr float largest_code = 127;
    float largest = 0;
    float squares = 0;
    for (const float x : vector) {
      largest = std::max(largest, std::abs(x));
      squares += x * x;
    }
    if (!std::isnormal(squares)) return;
    codes.resize(codes.size() + width);
    std::int8_t* code = codes.data() + codes.size() - width;
    int code_squares = 0;
    for (std::size_t i = 0; i < width; ++i) {
      const float scaled = vector[i] * (largest_code / largest);
      code[i] = static_cast<std::int8_t>(scaled + (scaled < 0 ? -0.5F : 0.5F));
      code_squares += code[i] * code[i];
    }
    entries.push_back({static_cast<std::uint32_t>(item),
                       1 / std::sqrt(static_cast<float>(code_squares)), std::sqrt(squares)});
  }

  /// Side by side.
  Buffer<float> decoded(Members members) const {
    Buffer<float> vectors(members.size() * width);
    simd::dispatch([&](auto /*lanes*/) {
      for (std::size_t m = 0; m < members.size(); ++m) {
        const float scale = entries[members[m]].length * entries[members[m]].inverse_code_length;
        const std::int8_t* code = &codes[members[m] * width];
        std::transform(code, code + width, &vectors[m * width],
                       [scale](std::int8_t number) { return scale * static_cast<float>(number); });
      }
    });
    return vectors;
  }

  /// Calls `visit` with the members' vectors, a few at a time.
  template <class Visit>
  void for_each_slab(Members members, Visit visit) const {
    constexpr std::size_t slab = 512;
    for (std::size_t first = 0; first < members.size(); first += slab)
      visit(decoded(members.subspan(first, std::min(slab, members.size() - first))));
  }

  std::vector<std::uint32_t> nearest(const Clusters& clusters, Members members) const {
    std::vector<std::uint32_t> found;
    for_each_slab(members, [&](const Buffer<float>& vectors) { clusters.assign(vectors, found); });
    return found;
  }

  std::size_t width;
  Buffer<ann::Entry> entries = {};
  Buffer<std::int8_t> codes = {};
};

std::vector<std::size_t> positions(std::size_t count) {
  std::vector<std::size_t> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

/// The members of each cluster that has any, in their order.
std::vector<std::vector<std::size_t>> grouped(Members members,
                                              std::span<const std::uint32_t> clusters) {
  std::vector<std::vector<std::size_t>> groups;
  for (std::size_t m = 0; m < members.size(); ++m) {
    if (clusters[m] >= groups.size()) groups.resize(clusters[m] + 1);
    groups[clusters[m]].push_back(members[m]);
  }
  std::erase_if(groups, [](const std::vector<std::size_t>& group) { return group.empty(); });
  return groups;
}

/// This rank's parts, or its cells.
struct LevelRows {
  /// `end` is where the cluster's cells or entries end.
  void add(const Coded& coded, Members members, std::size_t end) {
    const std::size_t width = coded.width;
    const auto count = static_cast<float>(members.size());
    std::vector<float> mean(width, 0.0F);
    coded.for_each_slab(members, [&](const Buffer<float>& vectors) {
      simd::dispatch([&](auto lanes) {
        for (std::size_t at = 0; at < vectors.size(); at += width)
          simd::add_scaled(lanes, 1 / count, &vectors[at], mean.data(), width);
      });
    });
    double fourth_powers = 0;
    coded.for_each_slab(members, [&](Buffer<float> vectors) {
      simd::dispatch([&](auto lanes) {
        for (std::size_t at = 0; at < vectors.size(); at += width) {
          simd::add_scaled(lanes, -1.0F, mean.data(), &vectors[at], width);
          fourth_powers += std::pow(simd::dot(lanes, &vectors[at], &vectors[at], width), 2);
        }
      });
    });
    double lengths = 0;
    for (const std::size_t member : members) lengths += coded.entries[member].length;
    centroids.insert(centroids.end(), mean.begin(), mean.end());
    extents.push_back({static_cast<float>(std::sqrt(std::sqrt(fourth_powers / count))),
                       static_cast<float>(lengths / count)});
    starts.push_back(end);
  }

  void write(parallel::ArraySink& sink, const ann::LevelPaths& paths, std::size_t width) const {
    sink.write(paths.centroids, centroids, static_cast<Index>(width));
    parallel::write_structs<float>(sink, paths.extents, extents);
    sink.write_offsets(paths.starts, starts);
  }

  Buffer<float> centroids;
  std::vector<ann::Extent> extents;
  std::vector<std::uint64_t> starts{0};
};

/// Collective. There are about as many parts as a part has cells.
Clusters find_parts(parallel::Comm comm, const Coded& own, std::uint64_t seed) {
  const auto all = comm.sum<double>(own.entries.size());
  const double count = std::ceil(std::sqrt(all / cell_size));
  std::vector<std::size_t> drawn;
  for (std::size_t e = 0; e < own.entries.size(); ++e) {
    if (Random(mix(seed, own.entries[e].item)).uniform() * all < count * sampled_per_part)
      drawn.push_back(e);
  }
  const Buffer<float> sample = parallel::Route(comm, std::vector(drawn.size(), 0))
                                   .send_rows(own.decoded(drawn).data(), own.width);
  std::vector<float> centroids;
  if (comm.is_root())
    centroids = Clusters(sample, own.width, static_cast<std::size_t>(count), seed).centroids();
  return {comm.all_gather(centroids), own.width};
}

/// Collective. Gives each rank a range of the parts, with about as many vectors, and returns the
/// members of each of those in `coded`, by item.
std::vector<std::vector<std::size_t>> send_to_parts(parallel::Comm comm, Coded& coded,
                                                    std::uint64_t seed) {
  const Clusters parts = find_parts(comm, coded, seed);
  const std::vector<std::uint32_t> part_of = coded.nearest(parts, positions(coded.entries.size()));
  std::vector<Index> starts(parts.centroids().size() / coded.width + 1, 0);
  for (const std::uint32_t part : part_of) ++starts[part + 1];
  comm.reduce_in_place(starts);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<int> ranks;
  ranks.reserve(part_of.size());
  for (const std::uint32_t part : part_of)
    ranks.push_back(
        static_cast<int>((starts[part] + starts[part + 1]) * comm.size() / (2 * starts.back())));
  const parallel::Route route(comm, ranks);
  coded = {coded.width, route.send(coded.entries),
           route.send_rows(coded.codes.data(), coded.width)};
  return grouped(positions(coded.entries.size()), route.send(part_of));
}

std::vector<std::vector<std::size_t>> cells_of(const Coded& coded, Members part,
                                               std::uint64_t seed) {
  const std::size_t count = (part.size() + cell_size - 1) / cell_size;
  std::vector<std::size_t> drawn;
  for_each_spaced(part, count * sampled_per_cell,
                  [&](std::size_t member) { drawn.push_back(member); });
  return grouped(part,
                 coded.nearest(Clusters(coded.decoded(drawn), coded.width, count, seed), part));
}

}  // namespace

void write_inverted_file(parallel::ArraySink& sink, const std::string& group,
                         const parallel::Partition& owners, std::size_t width, std::uint64_t seed,
                         const VectorOf& vector_of) {
  const parallel::Comm comm = sink.comm();
  Coded coded{simd::padded(width)};
  comm.agree([&] {
    coded.codes.reserve(owners.size() * coded.width);
    std::vector<float> vector(coded.width);
    for (Index item = owners.begin(); item < owners.end(); ++item) {
      std::ranges::fill(vector, 0.0F);
      vector_of(item, std::span(vector).first(width));
      coded.add(item, vector);
    }
  });

  LevelRows parts;
  LevelRows cells;
  std::vector<std::size_t> order;
  Progress progress("indexing vectors");
  for (const std::vector<std::size_t>& part : send_to_parts(comm, coded, seed)) {
    for (const std::vector<std::size_t>& cell : cells_of(coded, part, seed)) {
      order.insert(order.end(), cell.begin(), cell.end());
      cells.add(coded, cell, order.size());
    }
    parts.add(coded, part, cells.extents.size());
    progress.update(static_cast<double>(order.size()), static_cast<double>(coded.entries.size()));
  }

  const ann::IndexPaths paths(group);
  parts.write(sink, paths.parts, coded.width);
  cells.write(sink, paths.cells, coded.width);
  Buffer<ann::Entry> entries(order.size());
  std::ranges::transform(order, entries.begin(), [&](std::size_t e) { return coded.entries[e]; });
  parallel::write_structs<std::uint32_t>(sink, paths.entries, entries);
  sink.stream(paths.codes, Element::uint8, std::ssize(order), static_cast<Index>(coded.width),
              [&](Index first, Index count, void* out) {
                for (Index i = 0; i < count; ++i)
                  std::copy_n(&coded.codes[order[first + i] * coded.width], coded.width,
                              static_cast<std::int8_t*>(out) + i * coded.width);
              });
}

}  // namespace blendspace::indexing
