#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "graph/links.hpp"
#include "model/model.hpp"
#include "query/space/nearest.hpp"
#include "query/space/neighbourhoods.hpp"
#include "query/vector.hpp"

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

/// What the concepts across a shared bridge gain on their cosine with `item`, by having neighbours
/// that are linked to its own. The axes find the right region, and this picks within it. Empty for
/// any other layout, and for a slim copy.
std::vector<Scored> linked_neighbours(const model::StoredModel& model, Item item);

/// Those gains, changed so that translations come before their neighbours. What the bridge links to
/// `item` comes first. Where links are one to one, what it links to another concept comes last.
std::vector<Scored> translation_gains(const model::StoredModel& model, const graph::Links& links,
                                      Item item, int to_source);

}  // namespace blendspace::query
