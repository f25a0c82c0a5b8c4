#include "query/text/search.hpp"

#include "cli/asking/commands.hpp"
#include "cli/asking/question.hpp"
#include "cli/asking/ranks.hpp"
#include "core/log.hpp"
#include "core/strings.hpp"
#include "evaluate/retrieval.hpp"
#include "exports/escape.hpp"

namespace blendspace::cli {
namespace {

query::SearchOptions search_options(const Arguments& arguments) {
  return {query::ranking_named(arguments.value("ranking").value_or("mixed")),
          join(arguments.values("not"), " "), arguments.value("category").value_or(""),
          arguments.value("in").value_or(""), top_of(arguments)};
}

void print_trec_run(const Arguments& arguments) {
  query::Session session(model_argument(arguments));
  query::SearchOptions options = search_options(arguments);
  options.top = arguments.integer("top", 1).value_or(1000);
  if (arguments.has("header")) fmt::print("query\titeration\tid\trank\tscore\trun\n");
  const char* between = arguments.has("header") ? "\t" : " ";
  for (const auto& [id, text] : evaluate::read_queries(arguments.value("queries").value_or(""))) {
    if (session.corpus.analyse(text).counts.empty()) {
      log::warn(fmt::format("the model knows no word of query {}", id));
      continue;
    }
    Index rank = 0;
    for (const auto& [item, score] : search(session, text, options)) {
      fmt::print("{1}{0}Q0{0}{2}{0}{3}{0}{4:.8g}{0}blendspace\n", between,
                 exports::escaped_word(id), exports::escaped_word(session.model.label(item)),
                 ++rank, score);
    }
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
       .summary = "Rank documents for a query.",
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
      [](query::Session& session, const Arguments& arguments) {
        if (arguments.positional.empty()) fail<UsageError>("give the text to search for");
        return Answer{listed(
            session.model,
            search(session, join(arguments.positional, " "), search_options(arguments)), "id")};
      },
      scores_by("id"));
  command.run = [ask = command.run](const Arguments& arguments) {
    if (!arguments.has("queries")) return ask(arguments);
    Ranks().on_first([&] { print_trec_run(arguments); });
  };
  return command;
}

Command recommend_command() {
  return question(
      {.name = "recommend",
       .usage = "MODEL ID...",
       .summary = "Rank documents for a reader who liked these.",
       .examples = {"blendspace recommend corpus.h5 d1 d2"},
       .flags = {{"ranking", "latent|conceptual|mixed",
                  "cosine, category trees, or both (default: mixed)"},
                 category_flag,
                 source_flag}},
      [](query::Session& session, const Arguments& arguments) {
        return Answer{listed(session.model,
                             recommend(session, arguments.positional, search_options(arguments)),
                             "id")};
      },
      scores_by("id"));
}

}  // namespace blendspace::cli
