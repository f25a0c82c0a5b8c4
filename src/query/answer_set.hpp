#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "blendspace/questions.hpp"
#include "graph/triple.hpp"

namespace blendspace::query {

struct Session;

/// The concepts that a filter lets be answers. Immutable.
class AnswerSet {
 public:
  /// What the user should hear goes to the session's warnings.
  /// @throws InputError if there are none, naming the flag that leaves none.
  AnswerSet(Session& session, const AnswerFilter& filter);

  /// Ascending.
  std::span<const Concept> members() const { return members_; }
  bool has(Index item) const { return std::ranges::binary_search(members_, item); }

 private:
  std::vector<Concept> members_;
};

}  // namespace blendspace::query
