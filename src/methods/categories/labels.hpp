#pragma once

#include <optional>

#include "core/string_table.hpp"
#include "model/category_tree.hpp"
#include "parallel/comm.hpp"
#include "recipe/recipe.hpp"

namespace blendspace::methods {

/// Collective. The categories that a build trains, if any: those of its ontology, or else the
/// labels of `training`, which pairs documents with their labels between tabs.
/// @throws InputError if the recipe asks for labels that are not there.
std::optional<model::CategoryTree> categories_to_train(parallel::Comm comm,
                                                       const recipe::Recipe& recipe,
                                                       const StringPairs& training);

}  // namespace blendspace::methods
