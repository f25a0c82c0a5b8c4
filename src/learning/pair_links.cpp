#include "learning/held_out.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/log.hpp"
#include "core/sorted.hpp"

namespace blendspace::learning {

namespace {

/// With fewer linked triples to be expected, their lack may be chance, and teaches a ranker little.
constexpr double fewest_expected_linked = 4;
/// A file lacks linked triples if it has less than this share of the expected number.
constexpr double lacking_share = 0.25;
/// Its pairs are whole if at least this share of that number are linked within it.
constexpr double whole_pairs_share = 0.4;

std::uint64_t pair_of(Triple triple) {
  return std::uint64_t{std::min(triple.start, triple.end)} << 32 |
         std::max(triple.start, triple.end);
}

std::vector<std::uint64_t> sorted_pairs(std::span<const Triple> triples) {
  std::vector<std::uint64_t> pairs(triples.size());
  std::ranges::transform(triples, pairs.begin(), pair_of);
  std::ranges::sort(pairs);
  return pairs;
}

/// Collective. For each triple, whether an assertion or a denial that is not among them joins its
/// concepts.
std::vector<bool> are_linked(const Base& base, const WeightedTriples& assertions,
                             std::span<const Triple> triples) {
  const RelationCodes codes = base.codes();
  const std::vector<std::uint64_t> pairs = sorted_pairs(triples);
  const auto place_of = [&](Triple triple) {
    return std::ranges::lower_bound(pairs, pair_of(triple)) - pairs.begin();
  };
  const auto is_among_them = [&](Triple triple) {
    return std::ranges::binary_search(triples, triple) ||
           (base.recipe.is_symmetric(base.relations[triple.relation]) &&
            std::ranges::binary_search(triples, Triple{triple.end, triple.relation, triple.start}));
  };
  std::vector<int> has_link(pairs.size(), 0);
  for (const WeightedTriple& assertion : assertions) {
    const Triple triple = assertion.triple;
    const auto place = place_of(triple);
    if (place < std::ssize(pairs) && pairs[place] == pair_of(triple) &&
        (triple.relation < codes.stated ? !is_among_them(triple)
                                        : codes.is_denial(triple.relation)))
      has_link[place] = 1;
  }
  base.comm.reduce_in_place(has_link, MPI_MAX);
  std::vector<bool> linked;
  linked.reserve(triples.size());
  for (const Triple triple : triples) linked.push_back(has_link[place_of(triple)] != 0);
  return linked;
}

}  // namespace

std::vector<Triple> missing_linked(const Base& base, const WeightedTriples& assertions,
                                   std::span<const Triple> validation,
                                   std::span<const Triple> slice) {
  std::vector<Triple> linked;
  std::vector<double> sampled(base.relations.size(), 0);
  std::vector<double> sampled_linked(base.relations.size(), 0);
  const std::vector<bool> is_linked = are_linked(base, assertions, slice);
  for (std::size_t i = 0; i < slice.size(); ++i) {
    sampled[slice[i].relation] += 1;
    if (!is_linked[i]) continue;
    sampled_linked[slice[i].relation] += 1;
    linked.push_back(slice[i]);
  }
  const std::vector<std::uint64_t> pairs = sorted_pairs(validation);
  double expected = 0;
  double linked_within = 0;
  for (const Triple triple : validation) {
    expected += sampled_linked[triple.relation] / std::max(1.0, sampled[triple.relation]);
    linked_within += with_key(pairs, pair_of(triple)).size() > 1 ? 1 : 0;
  }
  const auto found = std::ranges::count(are_linked(base, assertions, validation), true);
  if (expected < fewest_expected_linked || static_cast<double>(found) >= lacking_share * expected)
    return {};
  if (linked_within >= whole_pairs_share * expected) {
    log::note(
        fmt::format("the validation triples were cut by pairs, so it also holds out {} between "
                    "concepts that are linked otherwise",
                    counted(std::ssize(linked), "assertion")));
    return linked;
  }
  log::warn(fmt::format(
      "{} of the validation triples join concepts that the sources link, where a fair sample would "
      "have about {}. The ranker will learn that such answers are rare; if they are not, learn "
      "without --validation",
      with_commas(found), with_commas(std::llround(expected))));
  return {};
}

}  // namespace blendspace::learning
