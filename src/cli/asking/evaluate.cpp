#include "cli/asking/commands.hpp"
#include "cli/asking/new_items.hpp"
#include "core/log.hpp"
#include "evaluate/knowledge.hpp"
#include "evaluate/links.hpp"
#include "evaluate/retrieval.hpp"
#include "evaluate/text.hpp"

#include <algorithm>
#include <string>
#include <vector>

namespace blendspace::cli {
namespace {

query::Basis basis_of(const query::Session& session, const Arguments& arguments) {
  return session.learned.usable(query::basis_named(arguments.value("evidence").value_or("all")));
}

/// Adds a row for each relation to `by_relation`, if --by asks for it.
evaluate::Figures measure_links(query::Session& session, const Arguments& arguments,
                                Json& by_relation) {
  if (arguments.value("by").value_or("relation") != "relation")
    fail<UsageError>("--by takes relation, not '{}'", arguments.value("by").value_or(""));
  evaluate::LinkTest test{evaluate::read_triples(arguments.value("links").value_or("")),
                          {},
                          basis_of(session, arguments)};
  for (const std::string& path : arguments.values("known"))
    std::ranges::move(evaluate::read_triples(path), std::back_inserter(test.known));
  std::optional<query::Session> other;
  if (const auto path = arguments.value("against")) test.against = &other.emplace(*path);
  const evaluate::LinkFigures figures = evaluate::links(session, test);
  for (const auto& [relation, of_relation] : figures.by_relation) {
    if (!arguments.has("by")) break;
    Json& row = by_relation.emplace_back(Json{{"relation", relation}});
    for (const auto& [key, value] : of_relation) row[key] = value;
  }
  return figures.overall;
}

evaluate::Figures measure(query::Session& session, const Arguments& arguments,
                          const std::string& name, Json& by_relation) {
  const auto file = [&](const std::string& flag) {
    if (!arguments.has(flag)) fail<UsageError>("--{} needs --{} FILE too", name, flag);
    return arguments.value(flag).value_or("");
  };
  if (name == "similarity") return evaluate::similarity(session, file(name));
  if (name == "ratings")
    return evaluate::ratings(session, file(name), basis_of(session, arguments));
  if (name == "labelled")
    return evaluate::labelled(session, file(name), arguments.value("dev").value_or(""),
                              basis_of(session, arguments));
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
  return measure_links(session, arguments, by_relation);
}

/// The overall figures, or with --by a line for each relation and a last one for all.
std::string as_table(const Json& all, Json by_relation, const Arguments& arguments) {
  if (by_relation.empty()) {
    Json rows = Json::array();
    for (const auto& figure : all.items())
      rows.push_back({{"measure", figure.key()}, {"value", figure.value()}});
    return table_for(arguments, rows, {"measure", "value"});
  }
  Columns columns;
  Json overall;
  for (const auto& figure : by_relation.front().items()) {
    columns.push_back(figure.key());
    overall[figure.key()] = figure.key() == "relation"
                                ? Json("(all)")
                                : all.value("links_" + figure.key(), all[figure.key()]);
  }
  by_relation.push_back(overall);
  return table_for(arguments, by_relation, columns);
}

void print_measures(const Arguments& arguments) {
  query::Session session(model_argument(arguments));
  Json all = Json::object();
  Json by_relation = Json::array();
  for (const std::string name : {"similarity", "ratings", "links", "translations", "labelled",
                                 "queries", "heldout", "categories"}) {
    if (!arguments.has(name)) continue;
    for (const auto& [key, value] : measure(session, arguments, name, by_relation))
      all[all.contains(key) ? fmt::format("{}_{}", name, key) : key] = value;
  }
  if (all.empty())
    fail<UsageError>("name a measure, such as --similarity FILE; see `blendspace evaluate --help`");
  for (const auto& [flag, measure] : {std::pair("known", "links"),
                                      {"by", "links"},
                                      {"against", "links"},
                                      {"dev", "labelled"},
                                      {"qrels", "queries"},
                                      {"ranking", "queries"},
                                      {"level", "categories"},
                                      {"first-label", "categories"}}) {
    if (arguments.has(flag) && !arguments.has(measure))
      session.warnings.push_back(
          fmt::format("--{} is ignored, since it needs --{}", flag, measure));
  }
  if (arguments.has("evidence") && !arguments.has("links") && !arguments.has("ratings") &&
      !arguments.has("labelled"))
    session.warnings.emplace_back(
        "--evidence is ignored, since it needs --links, --ratings or --labelled");
  for (const std::string& warning : session.warnings) log::warn(warning);
  if (!arguments.has("json")) return fmt::print("{}", as_table(all, by_relation, arguments));
  if (!by_relation.empty()) all["by_relation"] = by_relation;
  if (!session.warnings.empty()) all["warnings"] = session.warnings;
  fmt::print("{}", json_line(all));
}

}  // namespace

Command evaluate_command() {
  return {
      .name = "evaluate",
      .usage = "MODEL",
      .summary =
          "Measure a model against held-out data.\nEach measure gives its coverage, and counts "
          "the rows that it left_out. "
          "overlap counts those that\nthe model was built from, and candidates what an answer "
          "is ranked among. Ranks are\n"
          "filtered and tie-aware; what cannot be answered is a miss.",
      .examples =
          {"blendspace evaluate model.h5 --similarity pairs.tsv",
           "blendspace evaluate model.h5 --links test.tsv --known valid.tsv",
           "blendspace evaluate learned.h5 --links test.tsv --by relation --against model.h5",
           "blendspace evaluate corpus.h5 --queries queries.tsv --qrels qrels.txt"},
      .flags = with_reading_flags(
          {{"similarity", "FILE", "word, word, rating: spearman"},
           {"ratings", "FILE", "start, relation, end, rating: agreement"},
           {"links", "FILE",
            "true triples: mrr, hits1 and hits10, in both directions, each with a 95% interval"},
           {"by", "relation", "give those figures for each relation"},
           {"against", "MODEL", "compare them with another model's, triple by triple"},
           evidence_flag,
           {"known", "FILE...", "more true triples, which do not count as rivals"},
           {"translations", "FILE",
            "word, translation: mrr, hits1 and hits10, ranked among the file's own targets and "
            "not among all concepts"},
           {"labelled", "FILE",
            "start, relation, end, 1 or 0: accuracy, and for a learned model calibration_error"},
           {"dev", "FILE",
            "the same, to choose the threshold on; without it a learned model cuts at a confidence "
            "of 0.5"},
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
