#include "query/space/closeness.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/error.hpp"

namespace blendspace::query {
namespace {

/// `tests/bench/curation.py fit-neighbours` chooses this, and the shape of
/// `Neighbourhoods::degree_weights`.
constexpr double overlap_weight = 1;

}  // namespace

Closeness closeness_named(const model::StoredModel& model, const Neighbourhoods& neighbourhoods,
                          std::string_view name) {
  if (name.empty())
    return !model.recipe.classic && neighbourhoods.exist() ? Closeness::best : Closeness::cosine;
  const auto chosen =
      static_cast<Closeness>(recipe::detail::parse_choice("ranking", name, "cosine|best"));
  if (chosen == Closeness::best && !neighbourhoods.exist())
    fail<UsageError>(
        "--ranking best needs neighbour columns, which {} lacks; run `blendspace build` on "
        "assertions, without --classic",
        model.file.path());
  return chosen;
}

void rank_best(const Neighbourhoods& neighbourhoods, std::span<const Scored> parts,
               Search& search) {
  const auto liked =
      std::ranges::count_if(parts, [](const Scored& part) { return part.score > 0; });
  const auto larger_side = static_cast<double>(std::max(liked, std::ssize(parts) - liked));
  std::vector<Scored> gains;
  for (const auto& [item, sign] : parts) {
    const auto earlier = std::ssize(gains);
    for (const auto& [other, overlap] : neighbourhoods.overlaps(item))
      gains.push_back({other, sign * overlap_weight * std::sqrt(overlap) / larger_side});
    std::ranges::inplace_merge(gains, gains.begin() + earlier, {}, &Scored::item);
  }
  search.gains = std::move(gains);
  // In a graph an opposite looks like the closest of relatives.
  std::set<Item> opposites;
  for (const auto& [item, sign] : parts) {
    if (sign > 0)
      std::ranges::copy(neighbourhoods.opposites(item), std::inserter(opposites, opposites.end()));
  }
  search.halved.assign(opposites.begin(), opposites.end());
  search.weighing = &neighbourhoods;
  search.largest_gain = overlap_weight;
}

void rescore_best(const Neighbourhoods& neighbourhoods, std::span<const Scored> parts,
                  const VectorTable& table, Vector& scores) {
  // An analogy may well ask for an opposite, so none is halved.
  Search search{};
  rank_best(neighbourhoods, parts, search);
  for (const auto& [item, gain] : search.gains) {
    if (const Index c = table.place_of(item); c >= 0) scores[c] += static_cast<float>(gain);
  }
  const std::span<const Item> items = table.items();
  const std::span<const float> degree_weights = neighbourhoods.degree_weights();
  for (std::size_t c = 0; c < scores.size(); ++c)
    scores[c] *= degree_weights[items[c]] / static_cast<float>(1 + search.largest_gain);
}

double mutual_closeness(const Neighbourhoods& neighbourhoods, Item a, Item b, double cosine) {
  const std::span<const float> degree_weights = neighbourhoods.degree_weights();
  const double share = std::ranges::count(neighbourhoods.opposites(a), b) > 0 ? 0.5 : 1;
  return share * (cosine + overlap_weight * std::sqrt(neighbourhoods.overlap(a, b))) /
         (1 + overlap_weight) * (degree_weights[a] + degree_weights[b]) / 2;
}

}  // namespace blendspace::query
