#pragma once

#include "blendspace/measures.hpp"
#include "parallel/comm.hpp"
#include "recipe/recipe.hpp"

namespace blendspace::pipeline {

/// Collective. The top `recipe.rank` singular values, and the shares of them, as the source or
/// bridge `varied` takes each weight in turn. The data is read once, and each solve starts from the
/// one before.
Sweep sweep(parallel::Comm comm, const recipe::Recipe& recipe, const std::string& varied,
            std::span<const double> weights);

}  // namespace blendspace::pipeline
