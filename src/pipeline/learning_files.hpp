#pragma once

#include <string>
#include <vector>

#include "evaluate/triples.hpp"
#include "learning/ranking/calibration.hpp"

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

}  // namespace blendspace::pipeline
