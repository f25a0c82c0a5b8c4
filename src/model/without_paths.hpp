#pragma once

#include "model/description.hpp"
#include "recipe/recipe.hpp"

/// What is handed on says how a model was made, but not where its maker keeps files.
namespace blendspace::model {

/// Its shards have their sizes, hashes and formats alone.
Description without_paths(Description description);

/// For a stored recipe, whose paths are absolute. Each file has its own name, without its folders.
recipe::Recipe without_paths(recipe::Recipe stored);

}  // namespace blendspace::model
