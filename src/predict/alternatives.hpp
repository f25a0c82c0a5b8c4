#pragma once

#include <algorithm>

#include "core/sorted.hpp"
#include "predict/knowledge.hpp"

/// Two answers are *alternatives* if they are of one sort, as `two wheel` and `four wheel` are:
/// phrases that end in one word, or analogues. They *exclude* each other as far as each is common
/// under a slot, and hardly any concept has both.
namespace blendspace::predict {

/// The concept of a phrase's last word, or `no_concept`.
inline Concept last_word_of(const graph::Graph& graph, Concept phrase) {
  const graph::Run run = graph.run(phrase, forwards(graph.codes.derived(Derived::ends_in_word)));
  return run.ends.empty() ? no_concept : run.ends.front();
}

/// Whether two phrases have the same stems, and so say the same.
inline bool are_forms(const graph::Graph& graph, Concept one, Concept other) {
  const auto usual_form = [&](Concept phrase) {
    const graph::Run run = graph.run(phrase, forwards(graph.codes.derived(Derived::form_of)));
    return run.ends.empty() ? phrase : run.ends.front();
  };
  return usual_form(one) == usual_form(other);
}

/// Of the concepts that have the rarer of two answers, how many were looked at, and how many of
/// those have the other too. One that has the two with unlike strengths counts for less, since a
/// noisy source has nearly anything once.
struct Overlap {
  /// From 1 if none has both, to 0 if a third do.
  float exclusion() const { return std::max(0.0F, 1 - 3 * shared / (tried + 1)); }
  bool excludes() const { return exclusion() > 0.5F; }

  float tried = 0;
  float shared = 0;
};

/// `slot` leads to the answers. `left_out` does not count.
inline Overlap overlap_of(const graph::Graph& graph, Concept one, Concept other, Slot slot,
                          Concept left_out) {
  constexpr std::size_t most_tried = 24;
  graph::Run rarer = graph.run(one, mirror(slot));
  graph::Run commoner = graph.run(other, mirror(slot));
  const auto others_in = [&](const graph::Run& run) {
    return run.ends.size() - (run.has(left_out) ? 1 : 0);
  };
  if (others_in(rarer) > others_in(commoner)) std::swap(rarer, commoner);
  Overlap found;
  for_each_spaced(rarer.ends, most_tried, [&](Concept holder) {
    if (holder == left_out) return;
    found.tried += 1;
    if (!commoner.has(holder)) return;
    const auto [weaker, stronger] =
        std::minmax({graph.strength_to(rarer, holder), graph.strength_to(commoner, holder)});
    found.shared += stronger > 0 ? weaker / stronger : 1;
  });
  return found;
}

}  // namespace blendspace::predict
