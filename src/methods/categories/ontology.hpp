#pragma once

#include "model/category_tree.hpp"
#include "parallel/comm.hpp"

#include <string>

namespace blendspace::methods {

/// Every rank holds them all.
inline constexpr std::size_t most_categories = 1'000'000;

/// Collective. Reads rows of child, parent and label, or SKOS.
/// @throws InputError if it is empty or has a cycle, which the message spells out.
model::CategoryTree read_ontology(parallel::Comm comm, const std::string& path);

}  // namespace blendspace::methods
