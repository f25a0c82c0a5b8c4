#include <algorithm>

#include "ann/inverted_file.hpp"
#include "core/log.hpp"
#include "curation/align/matcher.hpp"
#include "indexing/indexing.hpp"
#include "store/scratch.hpp"

namespace blendspace::curation {

namespace {

/// With more pairs, an index is quicker.
constexpr double most_compared_pairs = 1e9;

/// Local. `own` has the left vectors side by side.
std::vector<std::vector<Scored>> nearest_by_scan(const AlignedSource& right, const SeedLinks& seeds,
                                                 const PairScore& likeness,
                                                 std::span<const float> own, std::size_t width,
                                                 Index count) {
  constexpr std::size_t slab_size = 1024;
  const auto own_count = static_cast<Index>(own.size() / width);

  std::vector<Best> best(own_count, Best(count));
  query::Vector products(block_size * slab_size);
  Progress progress("comparing");
  for (Index next = 0; next < right.owners.total();) {
    std::vector<Index> places;
    query::Vector slab;
    for (; next < right.owners.total() && places.size() < slab_size; ++next) {
      if (!seeds.is_free(next)) continue;
      places.push_back(next);
      std::ranges::copy(likeness.vector_of(right, next), std::back_inserter(slab));
    }
    for (Index first = 0; first < own_count && !places.empty(); first += block_size) {
      const Index size = std::min(block_size, own_count - first);
      query::multiply_rows(own.subspan(first * width, size * width), width, slab.data(),
                           places.size(), products.data());
      for (Index i = 0; i < size; ++i) {
        Best& of_concept = best[first + i];
        const float* row = &products[i * places.size()];
        for (std::size_t j = 0; j < places.size(); ++j) {
          if (of_concept.admits(row[j]) && row[j] > 0) of_concept.offer(places[j], row[j]);
        }
      }
    }
    progress.update(static_cast<double>(next), static_cast<double>(right.owners.total()));
  }
  std::vector<std::vector<Scored>> found;
  found.reserve(best.size());
  for (Best& each : best) found.push_back(each.take());
  return found;
}

/// Collective. The products are as the index's codes give them.
std::vector<std::vector<Scored>> nearest_by_index(parallel::Comm comm, const AlignedSource& left,
                                                  const AlignedSource& right,
                                                  const SeedLinks& seeds, const PairScore& likeness,
                                                  std::span<const float> own, std::size_t width,
                                                  Index count) {
  constexpr Index compared = 2000;
  constexpr const char* group = "/nearest";
  const store::Scratch file(comm, [&](parallel::ArraySink& sink) {
    indexing::write_inverted_file(
        sink, group, right.owners, width, 0, [&](Index place, std::span<float> vector) {
          if (seeds.is_free(place))
            std::ranges::copy(likeness.vector_of(right, place), vector.begin());
        });
  });
  std::vector<std::vector<Scored>> found(left.owners.size());
  comm.agree([&] {
    const ann::InvertedFile index(file.reader().file(), group);
    std::vector<float> query(index.width(), 0.0F);
    Progress progress("comparing");
    for (Index a = 0; a < left.owners.size(); ++a) {
      if (!seeds.is_open(left.owners.begin() + a)) continue;
      std::copy_n(&own[a * width], width, query.begin());
      if (query::norm(query) == 0) continue;
      found[a] = index.search({query, count, std::max(compared, 10 * count),
                               [](std::uint32_t /*place*/) { return true; }});
      std::erase_if(found[a], [](const Scored& each) { return each.score <= 0; });
      progress.update(static_cast<double>(a), static_cast<double>(left.owners.size()));
    }
  });
  return found;
}

}  // namespace

std::vector<std::vector<Scored>> nearest_across(parallel::Comm comm, const AlignedSource& left,
                                                const AlignedSource& right, const SeedLinks& seeds,
                                                const PairScore& likeness, Index count) {
  query::Vector own;
  std::size_t width = 0;
  std::vector<std::vector<Scored>> found;
  const bool is_scanned =
      static_cast<double>(left.owners.total()) * static_cast<double>(right.owners.total()) <=
      most_compared_pairs;
  comm.agree([&] {
    width = likeness.vector_of(left, 0).size();
    own.reserve(left.owners.size() * width);
    for (Index place = left.owners.begin(); place < left.owners.end(); ++place)
      std::ranges::copy(likeness.vector_of(left, place), std::back_inserter(own));
    if (is_scanned) found = nearest_by_scan(right, seeds, likeness, own, width, count);
  });
  if (!is_scanned) found = nearest_by_index(comm, left, right, seeds, likeness, own, width, count);

  comm.agree([&] {
    for (Index a = 0; a < left.owners.size(); ++a) {
      if (!seeds.is_open(left.owners.begin() + a)) continue;
      // Those with a gain are few, so their products are taken again.
      const std::vector<Scored> gains = likeness.gains_of(left.owners.begin() + a);
      Best joined(count);
      for (const auto& [place, product] : found[a]) {
        if (!std::ranges::binary_search(gains, place, {}, &Scored::item))
          joined.offer(place, product);
      }
      for (const auto& [place, gain] : gains) {
        if (joined.admits(1 + gain) && seeds.is_free(place))
          joined.offer(place, gain + query::dot(std::span(own).subspan(a * width, width),
                                                likeness.vector_of(right, place)));
      }
      found[a] = joined.take();
    }
  });
  return found;
}

}  // namespace blendspace::curation
