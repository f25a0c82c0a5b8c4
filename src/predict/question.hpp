#pragma once

#include <array>
#include <functional>
#include <optional>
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
};

/// What a prediction may use.
enum class Basis { all, factors, graph };
inline constexpr std::array bases{Basis::all, Basis::factors, Basis::graph};
inline constexpr std::array<std::string_view, 3> basis_names{"all", "factors", "graph"};

}  // namespace blendspace::predict
