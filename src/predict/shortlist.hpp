#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/best.hpp"
#include "predict/examiner.hpp"

namespace blendspace::learned {

/// Where does `step` lead from `named`?
struct Question {
  Concept named;
  Step step;
  /// Whether a concept may be an answer. It may be called from any thread that asks.
  std::function<bool(Concept)> allows;
  /// How many answers each kind of evidence puts forward.
  Index wanted;
  /// Whether the factors put any forward, which takes a pass over all of them. Questions that are
  /// asked together must agree on it.
  bool scans_factors = true;
};

/// The default for `Question::wanted`, at which the ranker is trained.
inline constexpr Index usual_shortlist = 100;

/// This many questions are enough for a pass over the vectors to run at full speed.
inline constexpr std::size_t questions_together = 64;

/// Each question's best answers by the factors alone, best first. One pass over the vectors serves
/// all questions.
std::vector<std::vector<Scored>> best_by_factors(const Factors& factors,
                                                 std::span<const Question> questions);

/// The steps that a concept is likely to lack an answer for: its own, their reverses where a
/// relation often holds both ways, and those of its closest analogues. Ascending.
std::vector<Step> likely_steps(Knowledge known, Concept named);

struct Nominee {
  Concept answer;
  /// Its best position on any list, from 0.
  Index position;
};

/// Finds the answers that are worth the ranker's time. For one thread.
class Shortlister {
 public:
  explicit Shortlister(Knowledge known) : known_(known), sums_(known.graph.concepts()) {}

  /// Joins the best answers by factors, by path rules, by analogues and constants, and by how often
  /// they are an answer. Ascending by concept.
  std::vector<Nominee> nominate(const Question& question, std::span<const Arrival> arrivals,
                                std::span<const Scored> by_factors);

 private:
  void add_analogues(const Question& question);
  void add_constants(const Question& question);
  std::vector<Scored> best_sums(const Question& question, Index count);

  Knowledge known_;
  Sums sums_;
};

}  // namespace blendspace::learned
