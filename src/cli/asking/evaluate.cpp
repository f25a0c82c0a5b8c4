#include "cli/asking/commands.hpp"
#include "cli/asking/new_items.hpp"
#include "core/log.hpp"
#include "evaluate/knowledge.hpp"
#include "evaluate/retrieval.hpp"
#include "evaluate/text.hpp"

#include <algorithm>
#include <string>
#include <vector>

namespace blendspace::cli {
namespace {

evaluate::Figures measure(query::Session& session, const Arguments& arguments,
                          const std::string& name) {
  const auto file = [&](const std::string& flag) {
    if (!arguments.has(flag)) fail<UsageError>("--{} needs --{} FILE too", name, flag);
    return arguments.value(flag).value_or("");
  };
  if (name == "similarity") return evaluate::similarity(session, file(name));
  if (name == "ratings") return evaluate::ratings(session, file(name));
  if (name == "labelled") return evaluate::labelled(session, file(name), file("dev"));
  if (name == "translations") return evaluate::translations(session, file(name));
  if (name == "heldout")
    return evaluate::perplexity(session, reading_of(session, arguments, {file(name)}));
  if (name == "categories")
    return evaluate::classification(session, reading_of(session, arguments, {file(name)}),
                                    arguments.integer("level", 1), arguments.has("first-label"));
  if (name == "queries")
    return evaluate::retrieval(
        session, file(name), file("qrels"),
        {query::ranking_named(arguments.value("ranking").value_or("mixed"))});
  std::vector<evaluate::Triple> known;
  for (const std::string& path : arguments.values("known"))
    std::ranges::copy(evaluate::read_triples(session, path), std::back_inserter(known));
  return evaluate::links(session, evaluate::read_triples(session, file(name)), known);
}

void print_measures(const Arguments& arguments) {
  query::Session session(model_argument(arguments));
  Json all = Json::object();
  for (const std::string name : {"similarity", "ratings", "links", "translations", "labelled",
                                 "queries", "heldout", "categories"}) {
    if (!arguments.has(name)) continue;
    for (const auto& [key, value] : measure(session, arguments, name))
      all[all.contains(key) ? fmt::format("{}_{}", name, key) : key] = value;
  }
  if (all.empty())
    fail<UsageError>("name a measure, such as --similarity FILE; see `blendspace evaluate --help`");
  for (const auto& [flag, measure] : {std::pair("known", "links"),
                                      {"dev", "labelled"},
                                      {"qrels", "queries"},
                                      {"ranking", "queries"},
                                      {"level", "categories"},
                                      {"first-label", "categories"}}) {
    if (arguments.has(flag) && !arguments.has(measure))
      session.warnings.push_back(
          fmt::format("--{} is ignored, since it needs --{}", flag, measure));
  }
  for (const std::string& warning : session.warnings) log::warn(warning);
  Json rows = Json::array();
  for (const auto& figure : all.items())
    rows.push_back({{"measure", figure.key()}, {"value", figure.value()}});
  if (!session.warnings.empty()) all["warnings"] = session.warnings;
  fmt::print("{}", arguments.has("json") ? json_line(all)
                                         : table_for(arguments, rows, {"measure", "value"}));
}

}  // namespace

Command evaluate_command() {
  return {.name = "evaluate",
          .usage = "MODEL",
          .summary =
              "Measure a model against held-out data.\nEach measure gives its coverage, and counts "
              "the rows that it left_out. "
              "overlap counts those that\nthe model was built from, and candidates what an answer "
              "is ranked among. Ranks are\n"
              "filtered and tie-aware; what cannot be answered is a miss.",
          .examples = {"blendspace evaluate model.h5 --similarity pairs.tsv",
                       "blendspace evaluate model.h5 --links test.tsv --known valid.tsv",
                       "blendspace evaluate corpus.h5 --queries queries.tsv --qrels qrels.txt"},
          .flags = with_reading_flags(
              {{"similarity", "FILE", "word, word, rating: spearman"},
               {"ratings", "FILE", "start, relation, end, rating: agreement"},
               {"links", "FILE", "true triples: mrr, hits1 and hits10, in both directions"},
               {"known", "FILE...", "more true triples, which do not count as rivals"},
               {"translations", "FILE",
                "word, translation: mrr, hits1 and hits10, ranked among the file's own targets and "
                "not among all concepts"},
               {"labelled", "FILE", "start, relation, end, 1 or 0: accuracy"},
               {"dev", "FILE", "the same, to choose the threshold on"},
               {"queries", "FILE", "id, text, or BEIR's queries.jsonl: map and precision10"},
               {"qrels", "FILE", "relevance judgements, as TREC or BEIR has them"},
               {"ranking", "latent|keyword|conceptual|mixed", "as for search"},
               {"heldout", "FILE", "documents: perplexity by document completion"},
               {"categories", "FILE",
                "labelled documents: top1 and top5, for any of a document's labels"},
               {"first-label", "", "count a document's first label alone as right"},
               {"level", "N", "the level of the ontology to judge at"},
               header_flag}),
          .run = [](const Arguments& arguments) {
            Ranks().on_first([&] { print_measures(arguments); });
          }};
}

}  // namespace blendspace::cli
