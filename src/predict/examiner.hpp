#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "predict/evidence/kind.hpp"

namespace blendspace::predict {

/// Runs every kind of evidence that a model can use, for one question at a time. For one thread.
class Examiner {
 public:
  /// The numbers of a kind that does not serve the basis, or that is `left_out`, stay 0.
  Examiner(const Knowledge& known, Basis basis, std::string_view left_out = {});

  /// Turns to the question of where `slot` leads from `named`.
  void ask(Concept named, Slot slot, std::optional<Index> most_work = {});
  /// Ascending by concept. `by_factors` are the best answers of `Factors::best`.
  std::vector<Candidate> shortlist(const Question& question, std::span<const Scored> by_factors);
  /// For each of these distinct answers. With stored rules, a hub's answers are each examined from
  /// their own end, since only a sample of the hub's edges could be followed.
  std::vector<Evidence> examine(std::span<const Concept> answers);
  /// Turns to the question that the triple answers with this side open, and examines that answer.
  Evidence examine(Triple triple, model::Side open);
  /// The same from the end of the lower degree, which is quicker.
  Evidence examine(Triple triple);
  /// For an answer to the present question.
  void illustrate(const EvidenceKind& kind, Triple triple, ScorePart& part);

 private:
  struct Working {
    const EvidenceKind* kind;
    std::unique_ptr<Gatherer> gatherer;
  };

  /// Brings the gatherers to a question, unless they are there.
  void turn_to(Concept named, Slot slot);
  std::vector<Evidence> gather(Concept asked, Slot open, std::span<const Concept> answers);

  const graph::Graph& graph_;
  bool is_symmetric_;
  std::vector<Working> working_;
  Shortlist shortlist_;
  Concept named_ = no_concept;
  Slot slot_ = no_slot;
  std::optional<Index> most_work_;
  std::optional<std::tuple<Concept, Slot, std::optional<Index>>> turned_to_;
};

std::vector<Concept> answers_of(std::span<const Candidate> candidates);

}  // namespace blendspace::predict
