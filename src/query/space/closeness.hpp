#pragma once

#include <span>
#include <string_view>

#include "query/space/nearest.hpp"
#include "query/space/neighbourhoods.hpp"

namespace blendspace::query {

/// How `similar` orders concepts. `best` is the mean of the cosine and of how much two
/// neighbourhoods overlap, and is discounted for a candidate of which little is known, since that
/// can lie anywhere by chance.
enum class Closeness { cosine, best };

/// As --ranking spells it; the model's own default for an empty name.
/// @throws UsageError for another name, or for one that the model cannot give.
Closeness closeness_named(const model::StoredModel& model, const Neighbourhoods& neighbourhoods,
                          std::string_view name);

/// Makes a search for concepts rank by `best`, around these concepts with their signs.
void rank_best(const Neighbourhoods& neighbourhoods, std::span<const Scored> parts, Search& search);

/// The same for the cosines of a whole table.
void rescore_best(const Neighbourhoods& neighbourhoods, std::span<const Scored> parts,
                  const VectorTable& table, Vector& scores);

/// The mean of the scores that `best` gives two concepts as each other's neighbours.
double mutual_closeness(const Neighbourhoods& neighbourhoods, Item a, Item b, double cosine);

}  // namespace blendspace::query
