#pragma once

#include <functional>
#include <span>
#include <string>

#include "graph/triple.hpp"
#include "model/model.hpp"
#include "parallel/comm.hpp"

/// Axes give away all that they were found with. So whatever is judged on held-out data factors
/// a model's blend again without that data, roughly. Both functions are collective.
namespace blendspace::pipeline {

using LinkFilter = std::function<bool(std::string_view first, std::string_view second)>;

/// With only the links that `keeps`. The result is a model with the same rows.
void factor_with_fewer_links(parallel::Comm comm, const std::string& model, const LinkFilter& keeps,
                             const std::string& output);

/// Without what the sources state of these ascending triples. The result has only the factors and
/// singular values of the first `axes`. It has the same rows, unless one had no other cells.
void factor_without_triples(parallel::Comm comm, const model::StoredModel& model,
                            std::span<const Triple> triples, Index axes, const std::string& output);

}  // namespace blendspace::pipeline
