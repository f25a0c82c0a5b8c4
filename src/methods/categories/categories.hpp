#pragma once

#include <optional>
#include <string>

#include "methods/method.hpp"
#include "model/category_tree.hpp"

namespace blendspace::methods {

/// Every rank holds them all.
inline constexpr std::size_t most_categories = 1'000'000;

/// Collective. Reads rows of child, parent and label, or SKOS.
/// @throws InputError if it is empty or has a cycle, which the message spells out.
model::CategoryTree read_ontology(parallel::Comm comm, const std::string& path);

/// Collective. The categories that a build trains, if any: those of its ontology, or else the
/// labels of `training`, which pairs documents with their labels between tabs.
/// @throws InputError if the recipe asks for labels that are not there.
std::optional<model::CategoryTree> categories_to_train(parallel::Comm comm,
                                                       const recipe::Recipe& recipe,
                                                       const StringPairs& training);

/// Collective. Trains a linear categoriser, indexes every document of the blend with it, and writes
/// both under /categories. It goes beside any method. Cost: a ridge solve for every 16 categories.
void write_categories(const Job& job, const model::CategoryTree& tree, const StringPairs& training);

}  // namespace blendspace::methods
