#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "learning/held_out.hpp"
#include "predict/examiner.hpp"

namespace blendspace::learning {

/// A triple with its evidence, of which each number keeps its upper 16 bits.
struct Case {
  enum class Role : std::uint8_t {
    answer,
    /// A negative sample: another answer to the same question, which no source has.
    negative,
    /// One that is false for a reason: a sibling, or an opposite.
    hard_negative,
    /// A false triple that is no answer to the question: a denial, or the wrong relation.
    false_triple
  };
  Case(Role its_role, Relation its_relation, float its_count, const predict::Evidence& evidence);

  float number(std::size_t position) const {
    return std::bit_cast<float>(std::uint32_t{numbers[position]} << 16);
  }

  Role role;
  Relation relation;
  /// How many triples it stands for, since most negatives are sampled. For the answer, how many it
  /// would stand for as a negative, which a softmax must know to make up for the sampling.
  float count;
  std::array<std::uint16_t, predict::evidence_size> numbers{};
};

/// A held-out assertion asked from one end, or a held-out denial.
struct Example {
  /// The same on any number of ranks.
  std::uint64_t id;
  /// As `HeldOut::fold_of`. A denial is in none too. Such an example fits every ranker.
  std::optional<int> fold;
  /// All right answers to its question, whose examples share one set of negatives between them.
  float answers;
  /// The answer comes first.
  std::vector<Case> cases;

  bool has_answer() const { return cases.front().role == Case::Role::answer; }
  /// What a case counts for when odds are fitted.
  float odds_weight(const Case& each) const {
    if (each.role == Case::Role::answer) return 1;
    return each.role == Case::Role::false_triple ? each.count : each.count / answers;
  }
};

/// Collective. This rank's share of the examples.
std::vector<Example> make_examples(const Base& base, const predict::Knowledge& known,
                                   const HeldOut& held_out, const Pause& pause);

}  // namespace blendspace::learning
