#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "parallel/comm.hpp"

namespace blendspace::pipeline {

using LinkFilter = std::function<bool(std::string_view first, std::string_view second)>;

/// Collective. Factors a bridged model's blend again with only the links that `keeps`, and writes
/// the result to `output`. It has the same rows, and serves to judge the axes on links that they
/// have not seen.
void factor_with_fewer_links(parallel::Comm comm, const std::string& model, const LinkFilter& keeps,
                             const std::string& output);

}  // namespace blendspace::pipeline
