#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/best.hpp"
#include "graph/places.hpp"
#include "predict/question.hpp"

namespace blendspace::predict {

struct Candidate {
  Concept answer;
  /// Its best position on any list, from 0.
  Index position;
};

/// Joins what the kinds of evidence put forward into the answers that are worth the ranker's time.
/// For one thread.
class Shortlist {
 public:
  explicit Shortlist(Concept concepts) : votes_{graph::Sums(concepts), graph::Sums(concepts)} {}

  /// The votes of each strength are added up and make a list. That of the weak ones is half as
  /// long.
  enum class Vote { strong, weak };
  void vote(Vote strength, Concept answer, float amount) {
    votes_[static_cast<std::size_t>(strength)].add(answer, amount);
  }
  /// For an answer that the question allows.
  void add(Concept answer, Index position) { candidates_.push_back({answer, position}); }
  /// A list that is right less often takes only every `stride`th position.
  void add_list(std::span<const Scored> list, Index stride = 1);

  /// Ascending by concept. It leaves the shortlist empty.
  std::vector<Candidate> take(const Question& question);

 private:
  std::array<graph::Sums, 2> votes_;
  std::vector<Candidate> candidates_;
};

}  // namespace blendspace::predict
