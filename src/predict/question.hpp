#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "graph/triple.hpp"

namespace blendspace::predict {

/// The default for `Question::wanted`, at which the ranker is trained.
inline constexpr Index usual_shortlist = 100;
/// This many questions are enough for a pass over the vectors to run at full speed.
inline constexpr std::size_t questions_together = 64;

/// Where does `slot` lead from `named`?
struct Question {
  Concept named;
  Slot slot;
  /// Whether a concept may be an answer. It may be called from any thread that asks.
  std::function<bool(Concept)> allows;
  /// How many candidates each kind of evidence puts forward.
  Index wanted = usual_shortlist;
  /// The source that has all which it allows, or -1.
  int source = -1;
  /// Lowers the limit on the work for its paths, for a glance whose scores may be rough.
  std::optional<Index> most_work = {};
  /// If it has any, all that it allows are among these, which ascend. An index would miss a few
  /// concepts among many, so these are scored one by one.
  std::span<const Concept> among = {};

  /// The same, allowing only these. They must ascend, and outlast the result.
  Question held_to(std::span<const Concept> set) const {
    Question held = *this;
    held.allows = [set, wider = allows](Concept answer) {
      return std::ranges::binary_search(set, answer) && wider(answer);
    };
    if (among.empty() || set.size() < among.size()) held.among = set;
    return held;
  }
};

/// What a prediction may use.
enum class Basis { all, factors, graph };
inline constexpr std::array bases{Basis::all, Basis::factors, Basis::graph};
inline constexpr std::array<std::string_view, 3> basis_names{"all", "factors", "graph"};

}  // namespace blendspace::predict
