#pragma once

#include <functional>
#include <string>

#include "parallel/arrays.hpp"
#include "query/session.hpp"

namespace blendspace::pipeline {

/// Collective. Writes the index that `similar` uses, unless the model is small enough to scan.
/// Returns whether it did.
bool write_row_index(parallel::ArraySink& sink, const query::Session& session);

/// Collective. Has `write` write the recipe's model. With --index it is given a temporary path, and
/// the output is a copy of that model with the index. Otherwise the path is empty.
void with_index_if_wanted(parallel::Comm comm, const recipe::Recipe& recipe,
                          const std::function<void(const std::string& temporary_path)>& write);

}  // namespace blendspace::pipeline
