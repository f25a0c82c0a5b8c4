#include <algorithm>
#include <string>
#include <vector>

#include "cli/asking/commands.hpp"
#include "commands/asking/documents.hpp"
#include "cli/asking/question.hpp"
#include "core/error.hpp"

namespace blendspace::cli {
namespace {

const Flag not_flag{"not", "CONCEPT", "subtract this concept; may be repeated"};
const Flag ranking_flag{"ranking", "best|cosine",
                        "best adds shared neighbours and how well known a concept is (default: "
                        "best, but cosine for a classic model or one of format 1)"};
const Flag in_flag{"in", "SOURCE", "give results from this source"};
const Flag kind_flag{"kind", "concept|feature|document|column",
                     "the kind of the results (default: that of the first argument)"};

Reply ask_similar(const Model& /*model*/, const Arguments& arguments) {
  return {.pending =
              SimilarQuestion{arguments.positional, arguments.values("not"), arguments.text("in"),
                              arguments.text("kind"), arguments.text("senses-of"),
                              top_of(arguments), arguments.text("ranking")}};
}

Reply ask_related(const Model& model, const Arguments& arguments) {
  return reply_of(
      model.ask(RelatedQuestion{arguments.positional, arguments.values("not"), arguments.text("in"),
                                arguments.text("kind"), top_of(arguments)}));
}

Reply ask_analogy(const Model& model, const Arguments& arguments) {
  const std::vector<std::string>& words = arguments.positional;
  if (words.size() != 3)
    fail<UsageError>("an analogy takes three concepts: A is to B as C is to what");
  return reply_of(model.ask(AnalogyQuestion{words[0], words[1], words[2], arguments.text("in"),
                                            top_of(arguments), arguments.text("ranking")}));
}

Columns axes_columns(const Model& model, const Arguments& /*arguments*/) {
  Columns columns = model.summary().has_topics ? Columns{"axis", "value", "coherence", "words"}
                                               : Columns{"axis", "value", "positive", "negative"};
  if (model.summary().has_text) {
    columns.insert(columns.end(), {"documents.id", "documents.title", "documents.snippet"});
  } else if (model.summary().has_documents) {
    columns.emplace_back("documents");
  }
  if (model.summary().has_topics) columns.emplace_back("phrases");
  return columns;
}

std::string words_in(const std::vector<Match>& matches) {
  std::string words;
  for (const Match& match : matches) words.append(match.label).append(" ");
  return words;
}

Reply ask_axes(const Model& model, const Arguments& arguments) {
  if (!arguments.positional.empty())
    fail<UsageError>("axes takes the model alone; --count N chooses how many");
  const auto shown = [&](const std::vector<Match>& found, const char* key = "label") {
    Json rows = listed(found, key);
    for (Json& row : rows) {
      if (!arguments.has("json")) row = Json(row[key]);
    }
    return rows;
  };
  const bool has_topics = model.summary().has_topics;
  const bool has_text = model.summary().has_text;
  // Each takes a line or two.
  constexpr Index documents_with_text = 3;
  const Index documents = arguments.integer("documents", 0)
                              .value_or(has_text ? std::min(documents_with_text, top_of(arguments))
                                                 : top_of(arguments));
  const Answer<AxisEnds> answer = model.ask(AxesQuestion{
      arguments.integer("count", 1), top_of(arguments), arguments.text("ranking"), documents});
  Reply reply{.warnings = answer.warnings};
  for (const AxisEnds& ends : answer.results) {
    Json row{{"axis", reply.results.size() + 1}, {"value", ends.value}};
    if (ends.coherence) row["coherence"] = *ends.coherence;
    row[has_topics ? "words" : "positive"] = shown(ends.positive);
    if (!has_topics) row["negative"] = shown(ends.negative);
    if (model.summary().has_documents && (documents > 0 || arguments.has("json")))
      row["documents"] =
          has_text ? listed_documents(model, arguments, ends.documents, words_in(ends.positive))
                   : shown(ends.documents, "id");
    const auto has_phrases = [](const AxisEnds& each) { return !each.phrases.empty(); };
    if (has_topics && (arguments.has("json") || std::ranges::any_of(answer.results, has_phrases)))
      row["phrases"] = shown(ends.phrases);
    reply.results.push_back(row);
  }
  return reply;
}

}  // namespace

Command similar_command() {
  return question(
      {.name = "similar",
       .usage = "MODEL CONCEPT...",
       .summary = "List the neighbours of a concept, a document or an ad-hoc "
                  "category.\nThe score lies within 1 and -1. Several concepts are added up.",
       .examples = {"blendspace similar model.h5 dog",
                    "blendspace similar model.h5 dog cat --not wolf --top 5",
                    "blendspace similar both.h5 en:dog --in fr",
                    "blendspace similar senses.h5 money loan --senses-of bank"},
       .flags = {not_flag,
                 in_flag,
                 kind_flag,
                 ranking_flag,
                 {"senses-of", "WORD",
                  "rank this word's senses, with the concepts as its context"}}},
      ask_similar);
}

Command related_command() {
  return question({.name = "related",
                   .usage = "MODEL CONCEPT...",
                   .summary = "Spread activation from concepts, and list what it reaches.",
                   .examples = {"blendspace related model.h5 kitchen knife"},
                   .flags = {not_flag, in_flag, kind_flag}},
                  ask_related);
}

Command analogy_command() {
  return question({.name = "analogy",
                   .usage = "MODEL A B C",
                   .summary = "A is to B as C is to what?",
                   .examples = {"blendspace analogy model.h5 dog bark cat"},
                   .flags = {in_flag, ranking_flag}},
                  ask_analogy);
}

Command axes_command() {
  return question(
      {.name = "axes",
       .usage = "MODEL",
       .summary = "List the ends of each axis, or each topic's words, phrases and best documents.",
       .examples = {"blendspace axes model.h5 --count 5 --top 8"},
       .flags = {{"count", "N", "how many axes or topics (default: all)"},
                 {"documents", "N",
                  "how many documents for each (default: as --top, or 3 where their text is kept)"},
                 {"ranking", "relevance|probability",
                  "relevance marks down a topic's words that other topics have too (default: "
                  "relevance, but probability for a classic model or one of format 1)"}}},
      ask_axes, axes_columns);
}

}  // namespace blendspace::cli
