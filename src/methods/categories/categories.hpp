#pragma once

#include "methods/method.hpp"
#include "model/category_tree.hpp"

namespace blendspace::methods {

/// Collective. Trains a linear categoriser, indexes every document of the blend with it, and writes
/// both under /categories. It goes beside any method. Cost: a ridge solve for every 16 categories.
void write_categories(const Job& job, const model::CategoryTree& tree, const StringPairs& training);

}  // namespace blendspace::methods
