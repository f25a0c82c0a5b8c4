#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "learning/assertions.hpp"

namespace blendspace::learning {

/// The triples that learning is judged on, which must be missing from its evidence. There are few
/// by construction, and every rank has all.
class HeldOut {
 public:
  /// Collective. Takes the validation triples, or without any a seeded slice of the assertions, and
  /// a slice of the denials.
  /// @throws InputError if there is too little to learn from.
  HeldOut(const Base& base, const Assertions& assertions, std::vector<Triple> validation);

  /// Local. Takes them out of this rank's assertions, and returns those that were there.
  Assertions withhold(Assertions& assertions) const;
  /// Local. Drops those with a concept that the graph, without them, says nothing of.
  /// @throws InputError if too few are left.
  void keep_answerable(const learned::Graph& graph);

  const std::vector<Triple>& asserted() const { return asserted_; }
  /// Each with the relation that is denied.
  const std::vector<Triple>& denied() const { return denied_; }
  /// Ascending.
  std::vector<Concept> answers(Concept named, Step step) const;

 private:
  learned::RelationCodes codes_;
  std::vector<Triple> asserted_;
  std::vector<Triple> denied_;
  /// Each asserted triple from both ends, as concept, step and answer, ascending.
  std::vector<std::array<std::uint32_t, 3>> answers_;
};

}  // namespace blendspace::learning
