#include "commands/question.hpp"

namespace blendspace::commands {
namespace {

const Argument not_concept = arg::list("not", "CONCEPT", "subtract this concept; may be repeated");
const Argument concept_ranking =
    arg::text("ranking", "best|cosine",
              "best adds shared neighbours and how well known a concept is (default: best, but "
              "cosine for a classic model)");
const Argument result_source = arg::text("in", "SOURCE", "give results from this source");
const Argument result_kind =
    arg::text("kind", "concept|feature|document|column",
              "the kind of the results (default: that of the first argument)");

SimilarQuestion similar_question(const Request& request) {
  return {request.words,          request.texts("not"),      request.text("in"),
          request.text("kind"),   request.text("senses-of"), request.top(),
          request.text("ranking")};
}

Answer<Match> ask_similar(const Request& request) {
  return request.model().ask(similar_question(request));
}

std::vector<Results> ask_similar_together(std::span<const Request> requests) {
  std::vector<SimilarQuestion> questions;
  for (const Request& request : requests) questions.push_back(similar_question(request));
  const Columns<Match> columns = labels_and_scores(requests.front());
  std::vector<Results> all;
  for (Answer<Match>& each : requests.front().model().ask(questions))
    all.push_back(with_ids(requests[all.size()], results_of(std::move(each), columns)));
  return all;
}

Answer<Match> ask_related(const Request& request) {
  return request.model().ask(RelatedQuestion{request.words, request.texts("not"),
                                             request.text("in"), request.text("kind"),
                                             request.top()});
}

Answer<Match> ask_analogy(const Request& request) {
  const std::vector<std::string>& words = request.words;
  if (words.size() != 3)
    fail<UsageError>("an analogy takes three concepts: A is to B as C is to what");
  return request.model().ask(AnalogyQuestion{words[0], words[1], words[2], request.text("in"),
                                             request.top(), request.text("ranking")});
}

}  // namespace

Command similar_command() {
  return question(
      with_filters(
          {.name = "similar",
           .usage = "MODEL CONCEPT...",
           .summary = "List the neighbours of a concept, a document or an ad-hoc category.\n"
                      "The score lies within 1 and -1. Several concepts are added up.",
           .examples = {"blendspace similar model.h5 dog",
                        "blendspace similar model.h5 dog cat --not wolf --top 5",
                        "blendspace similar both.h5 en:dog --in fr",
                        "blendspace similar senses.h5 money loan --senses-of bank"},
           .arguments = {not_concept, result_source, result_kind, concept_ranking, given_argument,
                         given_text_argument,
                         arg::text("senses-of", "WORD",
                                   "rank this word's senses, with the concepts as its context")},
           .ask_together = ask_similar_together}),
      ask_similar, labels_and_scores);
}

Command related_command() {
  return question({.name = "related",
                   .usage = "MODEL CONCEPT...",
                   .summary = "Spread activation from concepts, and list what it reaches.",
                   .examples = {"blendspace related model.h5 kitchen knife"},
                   .arguments = {not_concept, result_source, result_kind}},
                  ask_related, labels_and_scores);
}

Command analogy_command() {
  return question({.name = "analogy",
                   .usage = "MODEL A B C",
                   .summary = "A is to B as C is to what?",
                   .examples = {"blendspace analogy model.h5 dog bark cat"},
                   .arguments = {result_source, concept_ranking}},
                  ask_analogy, labels_and_scores);
}

}  // namespace blendspace::commands
