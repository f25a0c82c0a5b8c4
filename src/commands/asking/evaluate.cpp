#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "cli/asking/commands.hpp"
#include "commands/asking/new_items.hpp"
#include "core/log.hpp"

namespace blendspace::cli {
namespace {

/// Whether --ranking is that of `similar`, and not that of `search`.
bool ranks_concepts(const Arguments& arguments) {
  return arguments.text("ranking") == "best" || arguments.text("ranking") == "cosine";
}

Evaluation measure_links(const Model& model, const Arguments& arguments) {
  if (arguments.text("by", "relation") != "relation")
    fail<UsageError>("--by takes relation, not '{}'", arguments.text("by"));
  LinksTest test{arguments.text("links"), arguments.values("known"),
                 arguments.text("evidence", "all")};
  std::optional<Model> other;
  if (const auto path = arguments.value("against")) test.against = &other.emplace(*path);
  return model.evaluate(test);
}

Evaluation measure(const Model& model, const Arguments& arguments, const std::string& name) {
  const std::string path = arguments.text(name);
  const std::string evidence = arguments.text("evidence", "all");
  if (name == "similarity")
    return model.evaluate(
        SimilarityTest{path, ranks_concepts(arguments) ? arguments.text("ranking") : ""});
  if (name == "ratings") return model.evaluate(RatingsTest{path, evidence});
  if (name == "labelled")
    return model.evaluate(LabelledTest{path, arguments.text("dev"), evidence});
  if (name == "translations") return model.evaluate(TranslationsTest{path});
  if (name == "heldout") return model.evaluate(HeldOutTest{input_files({path}, arguments)});
  if (name == "categories")
    return model.evaluate(CategoriesTest{input_files({path}, arguments),
                                         arguments.integer("level", 1),
                                         arguments.has("first-label")});
  if (name == "links") return measure_links(model, arguments);
  if (!arguments.has("qrels")) fail<UsageError>("--queries needs --qrels FILE too");
  return model.evaluate(QueriesTest{path, arguments.text("qrels"),
                                    ranks_concepts(arguments) && arguments.has("similarity")
                                        ? "mixed"
                                        : arguments.text("ranking", "mixed")});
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

void print_measures(const Arguments& arguments, const Ranks& /*ranks*/) {
  model_argument(arguments);
  const std::shared_ptr<const Model> model = open_model(arguments);
  std::vector<std::string> warnings;
  Json all = Json::object();
  Json by_relation = Json::array();
  for (const std::string name : {"similarity", "ratings", "links", "translations", "labelled",
                                 "queries", "heldout", "categories"}) {
    if (!arguments.has(name)) continue;
    const Evaluation found = measure(*model, arguments, name);
    warnings.insert(warnings.end(), found.warnings.begin(), found.warnings.end());
    for (const auto& [key, value] : found.figures)
      all[all.contains(key) ? fmt::format("{}_{}", name, key) : key] = value;
    if (!arguments.has("by")) continue;
    for (const auto& [relation, figures] : found.by_relation) {
      Json& row = by_relation.emplace_back(Json{{"relation", relation}});
      for (const auto& [key, value] : figures) row[key] = value;
    }
  }
  if (all.empty())
    fail<UsageError>("name a measure, such as --similarity FILE; see `blendspace evaluate --help`");
  for (const auto& [flag, measure] :
       {std::pair("known", "links"),
        {"by", "links"},
        {"against", "links"},
        {"dev", "labelled"},
        {"qrels", "queries"},
        {"ranking", ranks_concepts(arguments) ? "similarity" : "queries"},
        {"level", "categories"},
        {"first-label", "categories"}}) {
    if (arguments.has(flag) && !arguments.has(measure))
      warnings.push_back(fmt::format("--{} is ignored, since it needs --{}", flag, measure));
  }
  if (arguments.has("evidence") && !arguments.has("links") && !arguments.has("ratings") &&
      !arguments.has("labelled"))
    warnings.emplace_back("--evidence is ignored, since it needs --links, --ratings or --labelled");
  for (const std::string& warning : warnings) log::warn(warning);
  if (!arguments.has("json")) return print_result(as_table(all, by_relation, arguments));
  if (!by_relation.empty()) all["by_relation"] = by_relation;
  if (!warnings.empty()) all["warnings"] = warnings;
  print_result(json_line(all));
}

}  // namespace

Command evaluate_command() {
  return {
      .name = "evaluate",
      .usage = "MODEL",
      .summary =
          "Measure a model against held-out data.\nEach measure gives its coverage, and counts "
          "the rows that it left_out. "
          "overlap counts those that\nthe model was built from, mirrored those that it holds "
          "backwards, and candidates\nwhat an answer "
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
           {"queries", "FILE", "id, text, or BEIR's queries.jsonl: map, precision10 and ndcg10"},
           {"qrels", "FILE", "relevance judgements, as TREC or BEIR has them"},
           {"ranking", "latent|keyword|conceptual|mixed|best|cosine",
            "as for search, or with --similarity as for similar"},
           {"heldout", "FILE", "documents: perplexity by document completion"},
           {"categories", "FILE",
            "labelled documents: top1 and top5 for any of a document's labels, and micro_f1 and "
            "macro_f1 for all"},
           {"first-label", "", "count a document's first label alone as right"},
           {"level", "N", "the level of the ontology to judge at"},
           header_flag}),
      .run = print_measures};
}

}  // namespace blendspace::cli
