#pragma once

#include <array>
#include <string_view>

#include "predict/rules.hpp"

namespace blendspace::learned {

/// All that the ranker knows of a triple. Each member is a float that is 0 where there is no such
/// evidence, and is on a logarithmic scale if it can be large. An array of two has the start's side
/// first. The assertion itself, if a source has it, is not counted.
///
/// A stored ranker names its inputs by their positions here, so new members go at the end.
struct Evidence {
  /// What can be said before the two concepts are looked at together.
  struct Counts {
    struct Side {
      /// How many assertions of this relation the concept has on this side, and whether none.
      float answers;
      float is_first;
      float denials;
      /// How many it has on the other side.
      float reverse_answers;
      float stated_degree;
      float degree;
      /// How usual the relation is for concepts with its other relations.
      float best_hint;
      float mean_hint;
      /// The mean number of answers for concepts that have any.
      float usual_answers;
      std::array<float, source_channels> source_shares;
    };
    std::array<Side, 2> sides;
    float relation_size;
    float is_loop;
  } counts;

  /// What a score of the factors is to be compared with.
  struct FactorScale {
    std::array<float, 2> length;
    /// The mean score of the concept's known answers.
    std::array<float, 2> known_score;
  } factor_scale;

  struct OfFactors {
    float score;
    float cosine;
    /// The cosines of the other end with the concept's known answers.
    std::array<float, 2> nearest_known;
    std::array<float, 2> mean_known;
  } factors;

  struct OfPaths {
    /// By the rules' trials from starts and from ends.
    struct Side {
      std::array<float, 3> best_confidences;
      float summed_confidence;
      /// A rule's slope times its flow.
      float best_estimate;
      float summed_estimate;
    };
    std::array<Side, 2> sides;
    std::array<float, longest_path> best_by_length;
    std::array<float, longest_path> estimate_by_length;
    float rules;
    /// Confidence times the strength of the weakest edge.
    float best_strong;
    float summed_strong;
    std::array<float, source_channels> by_source;
  } paths;

  /// Rules that lead from this side's other assertions to the other concept.
  struct OfConstants {
    std::array<float, 2> best_confidences;
    float summed_confidence;
    float best_cosine;
    float summed_cosine;
  };
  std::array<OfConstants, 2> constants;

  /// What the analogues of this side's concept say of the other concept.
  struct OfAnalogues {
    float share;
    float voters;
    float likest_voter;
    float denying_share;
    /// How like the other concept it is itself.
    float likeness;
  };
  std::array<OfAnalogues, 2> analogues;

  /// The two concepts' own edges, whatever the rules say.
  struct OfNeighbours {
    float links;
    float derived_links;
    float denied_links;
    float is_reversed;
    /// Neighbours that both have: counted, by flow, and by flow if both have them by one step.
    float shared;
    float shared_flow;
    float alike_flow;
    /// Under this relation: both lead to a third, which makes them siblings; a third leads to both;
    /// a third lies between them; or it does so the other way round.
    float siblings;
    float co_answers;
    float between;
    float between_reversed;
    /// They are opposites, or this side's concept has the relation to an opposite of the other.
    float are_opposites;
    std::array<float, 2> has_opposite;
  } neighbours;
};

inline constexpr std::size_t evidence_bytes = sizeof(Evidence);
inline constexpr std::size_t evidence_size = evidence_bytes / sizeof(float);
using EvidenceRow = std::array<float, evidence_size>;

inline EvidenceRow row_of(const Evidence& evidence) { return std::bit_cast<EvidenceRow>(evidence); }

inline bool needs_factors(std::size_t position) {
  return position >= offsetof(Evidence, factor_scale) / sizeof(float) &&
         position < offsetof(Evidence, paths) / sizeof(float);
}

/// What a prediction may use.
enum class Basis { all, factors, graph };
inline constexpr std::array bases{Basis::all, Basis::factors, Basis::graph};
inline constexpr std::array<std::string_view, 3> basis_names{"all", "factors", "graph"};

}  // namespace blendspace::learned
