
#include <fmt/format.h>

#include <string>

#include "cli/asking/commands.hpp"
#include "commands/asking/documents.hpp"
#include "cli/asking/question.hpp"
#include "core/log.hpp"
#include "core/strings.hpp"
#include "text/escape.hpp"

namespace blendspace::cli {
namespace {

SearchQuestion search_for(const std::string& text, const Arguments& arguments) {
  return {text,
          join(arguments.values("not"), " "),
          arguments.text("ranking", "mixed"),
          arguments.text("category"),
          arguments.text("in"),
          top_of(arguments)};
}

Reply ask_search(const Model& model, const Arguments& arguments) {
  if (arguments.positional.empty()) fail<UsageError>("give the text to search for");
  const std::string text = join(arguments.positional, " ");
  const Answer<Match> answer = model.ask(search_for(text, arguments));
  return {listed_documents(model, arguments, answer.results, text), answer.warnings};
}

Reply ask_recommend(const Model& model, const Arguments& arguments) {
  const Answer<Match> answer = model.ask(
      RecommendQuestion{arguments.positional, arguments.text("ranking", "mixed"),
                        arguments.text("category"), arguments.text("in"), top_of(arguments)});
  return {listed_documents(model, arguments, answer.results, ""), answer.warnings};
}

Columns document_columns(const Model& model, const Arguments& /*arguments*/) {
  if (model.summary().has_text) return {"id", "score", "title", "snippet"};
  return {"id", "score"};
}

void print_trec_run(const Arguments& arguments) {
  constexpr Index usual_depth = 1000;
  const Model model(model_argument(arguments));
  SearchQuestion question = search_for("", arguments);
  question.top = arguments.integer("top", 1).value_or(usual_depth);
  question.allows_unknown = true;
  if (arguments.has("header")) print_result("query\titeration\tid\trank\tscore\trun\n");
  const char* between = arguments.has("header") ? "\t" : " ";
  const auto shown = [&](const std::string& id) {
    const std::string word = text::escaped_word(id);
    return arguments.has("header") ? text::tsv_field(word) : word;
  };
  for (const auto& [id, words] : read_queries(arguments.text("queries"))) {
    question.text = words;
    const Answer<Match> answer = model.ask(question);
    if (answer.results.empty() && !answer.warnings.empty())
      log::warn(fmt::format("query {}: {}", id, answer.warnings.front()));
    Index rank = 0;
    for (const auto& [label, score] : answer.results)
      print_result(fmt::format("{1}{0}Q0{0}{2}{0}{3}{0}{4:.8g}{0}blendspace\n", between, shown(id),
                               shown(label), ++rank, score));
  }
}

const Flag category_flag{"category", "CATEGORY",
                         "keep the documents of this category, by id or name"};
const Flag source_flag{"in", "SOURCE", "keep the documents of this source"};

}  // namespace

Command search_command() {
  Command command = question(
      {.name = "search",
       .usage = "MODEL TEXT",
       .summary = "Rank documents for a query.\nEach has its title and a snippet if the model was "
                  "built with --keep-text.",
       .examples = {"blendspace search corpus.h5 \"lens of the eye\"",
                    "blendspace search corpus.h5 good --not bad --ranking latent",
                    "blendspace search corpus.h5 --queries queries.tsv > run.trec"},
       .flags = {{"ranking", "latent|keyword|conceptual|mixed",
                  "cosine, BM25, category trees, or all that the model has (default: mixed)"},
                 {"not", "TEXT", "text that counts against a document"},
                 category_flag,
                 source_flag,
                 {"queries", "FILE",
                  "print a TREC run, 1000 deep, for these rows of id and text"}}},
      ask_search, document_columns);
  command.run = [ask = command.run](const Arguments& arguments, const Ranks& ranks) {
    if (!arguments.has("queries")) return ask(arguments, ranks);
    ranks.on_first([&] { print_trec_run(arguments); });
  };
  return command;
}

Command recommend_command() {
  return question({.name = "recommend",
                   .usage = "MODEL ID...",
                   .summary = "Rank documents for a reader who liked these.",
                   .examples = {"blendspace recommend corpus.h5 d1 d2"},
                   .flags = {{"ranking", "latent|conceptual|mixed",
                              "cosine, category trees, or both (default: mixed)"},
                             category_flag,
                             source_flag}},
                  ask_recommend, document_columns);
}

}  // namespace blendspace::cli
