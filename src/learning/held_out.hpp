#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "learning/assertions.hpp"

namespace blendspace::learning {

/// How many of so many assertions are held out, without a validation file.
double usually_held_out(double assertions);

/// The triples that learning is judged on, which must be missing from its evidence. Their number
/// grows only with the root of the assertions', and every rank has all. One of a symmetric relation
/// comes with its mirror.
class HeldOut {
 public:
  /// Collective. Takes the validation triples, or without any a seeded slice of the assertions, and
  /// a slice of the denials. Validation triples that were cut by pairs are joined by some of the
  /// sources' assertions; see pair_links.hpp.
  /// @throws InputError if there is too little to learn from.
  HeldOut(const Base& base, const WeightedTriples& assertions, std::vector<Triple> validation,
          const predict::Texts* texts = nullptr);

  /// Local. Takes them out of this rank's assertions, and returns those that were there.
  WeightedTriples withhold(WeightedTriples& assertions) const;
  /// Local. Drops those with a concept that the graph, without them, says nothing of, and that has
  /// no text.
  /// @throws InputError if too few are left.
  void keep_answerable(const graph::Graph& graph);

  const std::vector<Triple>& asserted() const { return asserted_; }
  /// Each with the relation that is denied.
  const std::vector<Triple>& denied() const { return denied_; }
  /// Ascending.
  std::vector<Concept> answers(Concept named, Slot slot) const;

  /// How many were asserted before `keep_answerable`.
  Index drawn() const { return drawn_; }
  /// Whether the relation's assertions had a chance to be drawn. A validation file may lack some.
  bool covers(Relation relation) const { return covered_[relation]; }
  /// Whether it was drawn only so that the ranker meets its rare relation or a cold case. Such
  /// triples are no fair sample, so they are in no fold and no count.
  bool is_extra(Triple triple) const;
  /// Whether it counts in the figures: a mirror does not, nor what joined a validation file.
  bool is_measured(Triple triple) const;

  /// A ranker is checked on a *fold* of the triples that it was not fitted to. Where there are
  /// many, one fold is enough and the rest fit the ranker. Where there are few, each fold is
  /// checked on a ranker of its own, and the model's ranker is fitted to all.
  std::optional<int> fold_of(Triple triple) const;
  int checked_folds() const { return is_cross_validated() ? folds_ : 1; }
  bool is_cross_validated() const { return is_cross_validated_; }

 private:
  /// The triple, or its mirror if that is the same fact and comes first.
  Triple canonical(Triple triple) const;
  /// `share_of` gives the chance that an assertion is drawn. One that is drawn at some chance is
  /// drawn at any higher one.
  template <class ShareOf>
  std::vector<Triple> slice_of(const Base& base, const WeightedTriples& assertions,
                               ShareOf share_of) const;
  void add(std::span<const Triple> triples);

  RelationCodes codes_;
  std::uint64_t seed_;
  const predict::Texts* texts_;
  std::vector<bool> is_symmetric_;
  std::vector<bool> covered_;
  std::vector<Triple> asserted_;
  std::vector<Triple> denied_;
  /// Both ascend.
  std::vector<Triple> joined_;
  std::vector<Triple> extra_;
  Index drawn_ = 0;
  bool is_cross_validated_ = false;
  int folds_ = 1;
  /// Each asserted triple from both ends, as concept, step and answer, ascending.
  std::vector<std::array<std::uint32_t, 3>> answers_;
};

/// Assertions that are drawn one by one leave a concept most of what it had, so a ranker that saw
/// only those would bury a concept of which little is known. These leave some concepts *cold*:
/// without anything from one source, with nothing but their text, or without one slot. A small
/// source also gives some more one by one, so that its cold cases are not all that is seen of it.
///
/// Collective. Every rank gets all. A validation file says what is missing one by one, so with one,
/// only the first two sorts are drawn. `covered` is as `HeldOut::covers`.
std::vector<Triple> draw_cold_cases(const Base& base, const predict::Texts* texts,
                                    const std::vector<bool>& covered, bool has_validation);

/// A triple is *linked* if another assertion joins its two concepts, as its inverse does. Where the
/// data was cut by pairs, as `split` cuts it, no validation triple is linked in the sources. A
/// ranker that saw only those would learn that a linked triple is false.
///
/// Such a cut shows in the file: its triples are linked to each other, as often as the sources'
/// are. A file that has no linked triples of either kind is taken at its word, with a warning.
///
/// Collective. The linked triples of `slice`, which is an even sample of the assertions, if
/// `validation` was cut by pairs; otherwise none. Both are ascending, and have one triple for a
/// fact of a symmetric relation.
std::vector<Triple> missing_linked(const Base& base, const WeightedTriples& assertions,
                                   std::span<const Triple> validation,
                                   std::span<const Triple> slice);

}  // namespace blendspace::learning
