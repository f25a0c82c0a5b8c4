#pragma once

#include <span>
#include <string>
#include <vector>

#include "parallel/arrays.hpp"
#include "pipeline/learning_files.hpp"
#include "recipe/settings.hpp"

namespace blendspace::pipeline {

/// Each function writes `recipe.output`: a copy of a model, with the group /learned. All are
/// collective, and throw on every rank.

/// Local. The names of the options that `learn` takes.
const std::vector<std::string>& learn_options();

/// Does what `blendspace learn` does. Options that `settings` lacks stay as the model has them.
void learn(parallel::Comm comm, const std::string& model, const recipe::Settings& settings);

/// For a model that has just been built under a temporary name. `built` is what `finish` returned.
void learn_built(parallel::Comm comm, const std::string& model, std::optional<graph::Arrays> built,
                 const recipe::Recipe& recipe, const LearningFiles& files,
                 parallel::Checkpoints& checkpoints);

/// For a model that has just been updated, under a temporary name, from the learned model
/// `earlier`.
void carry_learning_over(parallel::Comm comm, const std::string& model,
                         std::optional<graph::Arrays> built, const std::string& earlier,
                         const recipe::Recipe& recipe);

/// Local. Refuses a recipe, with its defaults resolved, from whose model nothing could be learned.
void require_learnable(const recipe::Recipe& recipe, const model::Description& description,
                       std::span<const std::string> relations);

}  // namespace blendspace::pipeline
