#pragma once

#include <span>
#include <vector>

#include "curation/audit/examples.hpp"
#include "parallel/arrays.hpp"

namespace blendspace::curation {

/// Tells real assertions from made-up ones, by a logistic model for each kind of mistake.
class Classifier {
 public:
  /// Collective. Fits and cross-validates it, on each rank's share of the examples.
  Classifier(parallel::Comm comm, std::span<const AuditExample> examples);

  /// Local. What `save` wrote.
  explicit Classifier(const parallel::ArraySource& saved);
  /// Collective.
  void save(parallel::ArraySink& sink) const;

  /// Local. The log-odds of being real, against a mistake of any kind; 0 unless `beats_chance`.
  /// A low one counts for less in a relation whose real assertions often have such scores too.
  float score(Relation relation, const TripleDescriber::Features& features) const;

  /// On examples that it was not fitted on.
  struct Separation {
    /// The chance that a real example scores above a made-up one.
    double auc = 0.5;
    Index real = 0;
    Index made_up = 0;
  };
  Separation of_all;
  /// Of the mistakes that exchange ends, and the real assertions that could have. Only this shows
  /// that the base has a pattern: joining any two concepts is given away by their rarity alone.
  Separation of_exchanges;
  bool beats_chance = false;

 private:
  /// For each kind of mistake of which there were enough.
  std::vector<std::vector<double>> weights_;
  /// For each relation, what a negative score is multiplied by: up to 1.
  std::vector<double> trusts_;
};

}  // namespace blendspace::curation
