#include "query/space/concepts.hpp"
#include "cli/asking/commands.hpp"
#include "cli/asking/question.hpp"
#include "core/error.hpp"
#include "query/space/axes.hpp"

#include <algorithm>
#include <vector>

namespace blendspace::cli {
namespace {

query::Likeness likeness_of(const Arguments& arguments) {
  return {.like = arguments.positional,
          .unlike = arguments.values("not"),
          .source = arguments.value("in").value_or(""),
          .kind = arguments.value("kind").value_or(""),
          .senses_of = arguments.value("senses-of").value_or(""),
          .top = top_of(arguments)};
}

const Flag not_flag{"not", "CONCEPT", "subtract this concept; may be repeated"};
const Flag in_flag{"in", "SOURCE", "give results from this source"};
const Flag kind_flag{"kind", "concept|feature|document|column",
                     "the kind of the results (default: that of the first argument)"};

Answer ask_similar(query::Session& session, const Arguments& arguments) {
  if (arguments.has("senses-of"))
    return {listed(session.model, fitting_senses(session, likeness_of(arguments)))};
  return {.search = similar(session, likeness_of(arguments))};
}

Columns axes_columns(const model::Model& model, const Arguments& /*arguments*/) {
  Columns columns = model.has_topics() ? Columns{"axis", "value", "coherence", "words"}
                                       : Columns{"axis", "value", "positive", "negative"};
  if (std::ranges::count(model.description.sources, model::Content::documents,
                         &model::SourceSummary::content) > 0)
    columns.emplace_back("documents");
  return columns;
}

Answer ask_axes(query::Session& session, const Arguments& arguments) {
  if (!arguments.positional.empty())
    fail<UsageError>("axes takes the model alone; --count N chooses how many");
  const model::Model& model = session.model;
  const Index count = arguments.integer("count", 1).value_or(std::ssize(model.values));
  const auto shown = [&](const std::vector<Scored>& found, const char* key = "label") {
    Json rows = listed(model, found, key);
    for (Json& row : rows) {
      if (!arguments.has("json")) row = Json(row[key]);
    }
    return rows;
  };
  Answer answer;
  for (const query::AxisEnds& ends : query::axes(session, count, top_of(arguments))) {
    Json row{{"axis", answer.results.size() + 1}, {"value", ends.value}};
    if (ends.coherence) row["coherence"] = *ends.coherence;
    row[model.has_topics() ? "words" : "positive"] = shown(ends.high);
    if (!model.has_topics()) row["negative"] = shown(ends.low);
    if (session.corpus.exists()) row["documents"] = shown(ends.documents, "id");
    answer.results.push_back(row);
  }
  return answer;
}

}  // namespace

Command similar_command() {
  return question({.name = "similar",
                   .usage = "MODEL CONCEPT...",
                   .summary = "List the neighbours of a concept, a document or an ad-hoc "
                              "category.\nThe score is a cosine. Several concepts are added up.",
                   .examples = {"blendspace similar model.h5 dog",
                                "blendspace similar model.h5 dog cat --not wolf --top 5",
                                "blendspace similar both.h5 en:dog --in fr",
                                "blendspace similar senses.h5 money loan --senses-of bank"},
                   .flags = {not_flag,
                             in_flag,
                             kind_flag,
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
                  [](query::Session& session, const Arguments& arguments) {
                    return Answer{listed(session.model, related(session, likeness_of(arguments)))};
                  });
}

Command analogy_command() {
  return question({.name = "analogy",
                   .usage = "MODEL A B C",
                   .summary = "A is to B as C is to what?",
                   .examples = {"blendspace analogy model.h5 dog bark cat"},
                   .flags = {in_flag}},
                  [](query::Session& session, const Arguments& arguments) {
                    return Answer{listed(session.model, analogy(session, arguments.positional,
                                                                arguments.value("in").value_or(""),
                                                                top_of(arguments)))};
                  });
}

Command axes_command() {
  return question(
      {.name = "axes",
       .usage = "MODEL",
       .summary = "List the ends of each axis, or each topic's top words and coherence.",
       .examples = {"blendspace axes model.h5 --count 5 --top 8"},
       .flags = {{"count", "N", "how many axes or topics (default: all)"}}},
      ask_axes, axes_columns);
}

}  // namespace blendspace::cli
