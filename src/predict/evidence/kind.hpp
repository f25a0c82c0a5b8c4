#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/fast_math.hpp"
#include "predict/reason.hpp"
#include "predict/shortlist.hpp"

/// A kind of evidence is one file in this folder, and one line of kinds.def. The file has a struct
/// of floats, a Gatherer that fills it in, and a function that describes the kind.
///
/// Each number is 0 where there is no such evidence, and is on a logarithmic scale if it can be
/// large. An array of two has the start's side first. An assertion does not count as its own
/// evidence. With stored rules, a triple has the same evidence from whichever end it is asked,
/// short of the limits on work.
namespace blendspace::predict {

namespace widths {
#define EVIDENCE(name, width) inline constexpr std::size_t name = width;
#include "predict/evidence/kinds.def"
#undef EVIDENCE
}  // namespace widths

/// All that a ranker knows of a triple: the numbers of each kind in turn.
inline constexpr std::size_t evidence_size = 0
#define EVIDENCE(name, width) +(width)  // NOLINT(bugprone-macro-parentheses)
#include "predict/evidence/kinds.def"
#undef EVIDENCE
    ;
using Evidence = std::array<float, evidence_size>;

/// One concept of a triple, and what it has by the slot that leads to the other.
struct TripleEnd {
  Concept concept_id;
  graph::Run run;
  graph::Run denied;
};

/// An answer to the present question, as a triple.
struct Examined {
  Concept answer;
  /// The start first.
  std::array<TripleEnd, 2> ends;
  /// 1 if a source has the assertion.
  Index own;
};

/// Where one kind's numbers go.
struct EvidenceColumns {
  template <class Numbers>
  void set(std::size_t answer, const Numbers& numbers) const {
    std::memcpy(&rows[answer][first], &numbers, sizeof numbers);
  }

  std::span<Evidence> rows;
  std::size_t first;
};

/// Gathers one kind of evidence, for one question at a time. For one thread.
class Gatherer {
 public:
  explicit Gatherer(const Knowledge& known) : known_(known) {}
  virtual ~Gatherer() = default;

  /// `most_work` is as in a `Question`.
  void ask(Concept named, Slot slot, std::optional<Index> most_work) {
    most_work_ = most_work;
    named_ = named;
    slot_ = slot;
    prepare();
  }
  /// Puts forward the answers that this kind speaks for.
  virtual void nominate(const Question& /*question*/, Shortlist& /*shortlist*/) {}
  /// The answers are distinct.
  virtual void gather(std::span<const Examined> answers, EvidenceColumns out) = 0;
  /// Adds the strongest case to an answer's part of the score.
  virtual void illustrate(Triple /*triple*/, ScorePart& /*part*/) {}

 protected:
  /// Does what all answers to the new question share.
  virtual void prepare() {}
  /// The place of the named concept among a triple's ends.
  std::size_t named_side() const { return is_forwards(slot_) ? 0 : 1; }

  const Knowledge known_;
  Concept named_ = no_concept;
  Slot slot_ = no_slot;
  std::optional<Index> most_work_;
};

struct EvidenceKind {
  /// As explanations show it.
  std::string_view name;
  std::unique_ptr<Gatherer> (*make)(const Knowledge&);
  /// What each number adds to the score in a model that has not learned; empty if the kind needs
  /// training, or costs too much. `tests/bench/fixed_weights.py` fits them.
  std::vector<float> fixed_weights = {};
  /// Whether those weigh the numbers' squares, so that strong evidence stands out from much weak.
  bool weighs_squares = false;
  /// Whether a trained ranker has it.
  bool is_learned = true;
  /// `--evidence graph` leaves such a kind out.
  bool is_of_factors = false;
  /// So many of its first numbers say only what the others are to be compared with. They stay when
  /// an explanation takes the kind away.
  std::size_t context = 0;
  /// Whether the model has what it needs.
  bool (*applies)(const Knowledge&) = [](const Knowledge& /*known*/) { return true; };

  /// These two come from kinds.def.
  std::size_t first = 0;
  std::size_t width = 0;

  bool serves(bool learned, Basis basis) const {
    return (learned ? is_learned : !fixed_weights.empty()) &&
           (basis != Basis::graph || !is_of_factors);
  }
  void take_away(Evidence& evidence) const {
    std::fill(evidence.begin() + first + context, evidence.begin() + first + width, 0.0F);
  }
};

/// In the order of kinds.def.
std::span<const EvidenceKind> evidence_kinds();
/// The first that explanations call so.
inline const EvidenceKind& evidence_kind(std::string_view name) {
  return *std::ranges::find(evidence_kinds(), name, &EvidenceKind::name);
}

namespace kinds {
#define EVIDENCE(name, width) EvidenceKind name();
#include "predict/evidence/kinds.def"
#undef EVIDENCE
}  // namespace kinds

/// What the kinds' files share.

template <class OfKind>
std::unique_ptr<Gatherer> make_gatherer(const Knowledge& known) {
  return std::make_unique<OfKind>(known);
}

template <class Numbers>
inline constexpr std::size_t width_of = sizeof(Numbers) / sizeof(float);

template <class Numbers>
std::vector<float> floats_of(const Numbers& numbers) {
  const auto floats = std::bit_cast<std::array<float, width_of<Numbers>>>(numbers);
  return {floats.begin(), floats.end()};
}

/// Spreads out small shares, so that 1% and 2% differ about as much as 30% and 60%.
inline float spread(float share) {
  constexpr float resolution = 200;
  return share > 0 ? simd::log(1 + resolution * share) : 0;
}

template <class Numbers>
Numbers all_spread(const Numbers& numbers) {
  auto floats = std::bit_cast<std::array<float, width_of<Numbers>>>(numbers);
  for (float& number : floats) number = spread(number);
  return std::bit_cast<Numbers>(floats);
}

template <class Number>
float log_count(Number count) {
  return count > 0 ? simd::log(1 + static_cast<float>(count)) : 0;
}

/// Keeps the largest values in descending order.
template <std::size_t Count>
void keep_best(std::array<float, Count>& best, float value) {
  for (float& kept : best) {
    if (value > kept) std::swap(value, kept);
  }
}

/// A run that is wider than this says too little about any of its ends to put them forward.
inline constexpr std::size_t widest_nominating_run = 500;

}  // namespace blendspace::predict
