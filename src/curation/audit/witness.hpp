#pragma once

#include <span>
#include <vector>

#include "predict/examiner.hpp"
#include "predict/ranker.hpp"

namespace blendspace::curation {

/// Describes stored triples by the rest of the graph. The factors were trained on them, and a
/// concept's analogues were chosen by them, so neither has a say. For one thread.
class Witness {
 public:
  /// The first is always 1.
  using Features = std::vector<float>;
  /// `ranker` is one that needs no factors.
  Witness(learned::Knowledge known, const learned::Ranker& ranker)
      : ranker_(ranker), examiner_(known) {}

  std::vector<Features> describe(learned::Concept named, learned::Step step,
                                 std::span<const learned::Concept> answers);
  Features describe(learned::Triple triple);

 private:
  std::vector<Features> features_of(learned::Relation relation,
                                    std::vector<learned::Evidence> evidence) const;

  const learned::Ranker& ranker_;
  learned::Examiner examiner_;
};

}  // namespace blendspace::curation
