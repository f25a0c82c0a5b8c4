#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "blendspace/questions.hpp"
#include "query/session.hpp"
#include "query/space/nearest.hpp"

/// Questions about what is known of concepts, and how they lie to each other and along the axes.
namespace blendspace::query {

struct NeighbourQuery {
  std::vector<std::string> like;
  std::vector<std::string> unlike;
  /// The source and the kind of the results. By default they are those of the first concept.
  std::string source;
  std::string kind;
  /// Ranks the senses of this word alone.
  std::string senses_of;
  Index top = 10;
  /// As --ranking.
  std::string ranking;
};

/// The neighbours of a concept or an ad-hoc category, to be given to `nearest`.
Search similar(Session& session, const NeighbourQuery& question);

/// The same for a session that has been given something, whose new concepts may be results too.
std::vector<Scored> similar_with_given(Session& session, const NeighbourQuery& question);

/// The concepts near a sentence, which is given as the concepts in it.
Search around_sentence(const Session& session, std::span<const Item> concepts, Vector direction,
                       Index top);

/// The senses of `question.senses_of`, by how well they fit the other concepts.
std::vector<Scored> fitting_senses(Session& session, const NeighbourQuery& question);

/// Spreading activation: the heat kernel of the assertions' graph, started at the concepts.
std::vector<Scored> related(Session& session, const NeighbourQuery& question);

/// A is to B as C is to what.
std::vector<Scored> analogy(Session& session, const std::array<std::string, 3>& abc,
                            const std::string& source, Index top, const std::string& ranking);

/// The item's vector. For a concept that has assertions, but which the axes do not reach, it is
/// zero, and the session gets a warning.
/// @throws InputError for any other item that is not represented.
Vector vector_to_compare(Session& session, Item item);
/// What each concept gains by the edges that it shares with the parts, ascending.
std::vector<Scored> gains_by_edges(const graph::Graph& graph, std::span<const Scored> parts);

/// Whether --ranking, or the model's default, is `best`.
bool is_best(const Session& session, const std::string& ranking);
/// Whether these are concepts of the same source as the candidate.
bool lie_beside(const model::StoredModel& model, std::span<const Scored> parts, Item candidate);

/// The source that results come from: the one named, or else that which keeps `item` apart.
int result_source(const Session& session, const std::string& name, Item item);

/// The `top` heaviest assertions and denials that have the concept at either end. Of equally heavy
/// ones, those that start at it come first.
std::vector<KnownAssertion> known_of(Session& session, const std::string& concept_label, Index top);

struct AxisItems {
  double value;
  /// The concepts at either end; a topic has its top words as `high`.
  std::vector<Scored> high;
  std::vector<Scored> low;
  std::vector<Scored> documents;
  /// Of a topic's top ten words.
  std::optional<double> coherence;
  std::vector<Match> phrases;
};

/// Reads the factors once, in slabs.
std::vector<AxisItems> axes(const Session& session, const AxesQuestion& question);

}  // namespace blendspace::query
