#pragma once

#include "model/category_tree.hpp"
#include "parallel/comm.hpp"

#include <string>

namespace blendspace::methods {

/// Collective. Reads rows of child, parent and label, or SKOS.
/// @throws InputError if it is empty or has a cycle, which the message spells out.
model::CategoryTree read_ontology(parallel::Comm comm, const std::string& path);

}  // namespace blendspace::methods
