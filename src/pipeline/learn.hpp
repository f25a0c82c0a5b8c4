#pragma once

#include <span>
#include <string>
#include <vector>

#include "evaluate/triples.hpp"
#include "input/review.hpp"
#include "learning/ranking/calibration.hpp"
#include "parallel/arrays.hpp"
#include "recipe/settings.hpp"
#include "store/writer.hpp"

namespace blendspace::pipeline {

/// The files that `learn` is given. They are read before any long work, so that a fault in them
/// shows at once, and looked up when there is a model. Every member is collective.
class LearningFiles {
 public:
  LearningFiles(parallel::Comm comm, const recipe::Recipe& recipe);

  /// The triples of --validation, on every rank. One with a negative weight stands for a denial.
  std::vector<Triple> validation(const query::Session& model) const;
  /// This rank's share of --judged.
  std::vector<learning::JudgedWording> judged(const query::Session& model) const;
  /// Local. The rows of --judged that have no mark.
  Index unmarked() const { return unmarked_; }

 private:
  parallel::Comm comm_;
  std::string validation_path_;
  std::string judged_path_;
  /// This rank's shares. The values of the judged ones run from 0 to 1.
  std::vector<evaluate::WrittenTriple> validation_;
  std::vector<evaluate::WrittenTriple> judged_;
  Index unmarked_ = 0;
};

/// Each function below writes `recipe.output`: a copy of a model, with the group /learned. All are
/// collective, and throw on every rank.

/// Local. The names of the options that `learn` takes.
const std::vector<std::string>& learn_options();

/// Does what `blendspace learn` does. Options that `settings` lacks stay as the model has them.
void learn(parallel::Comm comm, const std::string& model, const recipe::Settings& settings);

/// For a model that has just been built under a temporary name. `built` is what `finish` returned,
/// and `begun_output` is null or the one that it was given.
void learn_built(parallel::Comm comm, const std::string& model, std::optional<graph::Arrays> built,
                 const recipe::Recipe& recipe, const LearningFiles& files,
                 parallel::Checkpoints& checkpoints, store::Writer* begun_output);

/// For a model that has just been updated, under a temporary name, from the learned model
/// `earlier`.
void carry_learning_over(parallel::Comm comm, const std::string& model,
                         std::optional<graph::Arrays> built, const std::string& earlier,
                         const recipe::Recipe& recipe, const input::Review& review);

/// Local. Refuses a recipe, with its defaults resolved, from whose model nothing could be learned.
void require_learnable(const recipe::Recipe& recipe, const model::Description& description,
                       std::span<const std::string> relations);

}  // namespace blendspace::pipeline
