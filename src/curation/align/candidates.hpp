#pragma once

#include <array>
#include <bit>
#include <vector>

#include "core/index.hpp"

namespace blendspace::curation {

/// What speaks for a match between a left concept and a right one. A neighbour is *shared* as far
/// as it is believed to match a neighbour of the other.
struct Clues {
  float one = 1;
  /// The cosine of their matched neighbours: plain, with rare ones counting more, and the root of
  /// that.
  float overlap = 0;
  float rare_overlap = 0;
  float rare_overlap_root = 0;
  /// These are logarithms of 1 + a sum over the shared neighbours: plain; as far as the two
  /// relations correspond; and that for those which few concepts have, and which hardly any have.
  float shared = 0;
  float alike = 0;
  float exclusive = 0;
  float sole = 0;
  /// Likewise, the matched neighbours that only one of them has.
  float left_alone = 0;
  float right_alone = 0;
  /// How far their relations correspond, whatever these lead to.
  float relations = 0;
  float degree_gap = 0;
  float right_degree = 0;
  /// The cosine of their positions, and how far that is below the left concept's best.
  float position = 0;
  float position_gap = 0;
  /// As `View::gains`.
  float gain = 0;
  /// 1 if the right concept has a link already.
  float is_linked = 0;
  /// With --spelling: the likeness of their names, its gap likewise, and 1 if they are the same.
  float spelling = 0;
  float spelling_gap = 0;
  float same_spelling = 0;
};
inline constexpr std::size_t clue_count = sizeof(Clues) / sizeof(float);

inline std::array<float, clue_count> numbers_of(const Clues& clues) {
  return std::bit_cast<std::array<float, clue_count>>(clues);
}

/// A right concept, by its place, that a left one may match.
struct Suitor {
  Index right;
  Clues clues;
  /// The share of it that the other left concepts leave free, from 0 to 1.
  float freedom = 1;
  float chance = 0;
};

/// Something for each left concept that this rank owns.
using Suitors = std::vector<std::vector<Suitor>>;

/// What a left concept is linked to, or is likeliest to match. Unused ones have a chance of 0.
struct Belief {
  Index right = 0;
  float chance = 0;
};
using Beliefs = std::array<Belief, 6>;

}  // namespace blendspace::curation
