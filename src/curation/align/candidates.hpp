#pragma once

#include <array>
#include <bit>
#include <vector>

#include "core/index.hpp"

namespace blendspace::curation {

/// What speaks for a match between a left concept and a right one. A neighbour is *shared* as far
/// as it is believed to match a neighbour of the other.
struct MatchFeatures {
  float intercept = 1;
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
  float left_only = 0;
  float right_only = 0;
  /// How far their relations correspond, whatever these lead to.
  float relations = 0;
  float degree_gap = 0;
  float right_degree = 0;
  /// The cosine of their embeddings, and how far that is below the left concept's best.
  float embedding = 0;
  float embedding_gap = 0;
  /// What `similar` adds to their cosine across a bridge.
  float gain = 0;
  /// 1 if the right concept has a link already.
  float is_linked = 0;
  /// With --spelling: the likeness of their names, its gap likewise, and 1 if they are the same.
  float spelling = 0;
  float spelling_gap = 0;
  float same_spelling = 0;
  /// The cosine of their descriptions and names as text, and its gap likewise.
  float text = 0;
  float text_gap = 0;
};
inline constexpr std::size_t match_feature_count = sizeof(MatchFeatures) / sizeof(float);

inline std::array<float, match_feature_count> numbers_of(const MatchFeatures& features) {
  return std::bit_cast<std::array<float, match_feature_count>>(features);
}

/// A right concept, by its place, that a left one may match.
struct CandidateMatch {
  Index right;
  MatchFeatures features;
  /// The chance that no other left concept takes it.
  float availability = 1;
  float chance = 0;
};

/// Those of each left concept that this rank owns.
using CandidateMatches = std::vector<std::vector<CandidateMatch>>;

/// What a left concept is linked to, or is likeliest to match. Unused ones have a chance of 0.
struct Belief {
  Index right = 0;
  float chance = 0;
};
using Beliefs = std::array<Belief, 6>;

}  // namespace blendspace::curation
