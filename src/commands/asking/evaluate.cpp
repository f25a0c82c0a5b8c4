#include "commands/asking/asking.hpp"
#include "core/log.hpp"

namespace blendspace::commands {
namespace {

/// Whether --ranking is that of `similar`, and not that of `search`.
bool ranks_concepts(const Request& request) {
  return request.text("ranking") == "best" || request.text("ranking") == "cosine";
}

Evaluation measure_links(const Request& request) {
  if (request.has("by") &&
      std::ranges::count(request.command().argument("by")->choices(), request.text("by")) == 0)
    fail<UsageError>("{} takes relation, direction or degree, not '{}'", request.spelled("by"),
                     request.text("by"));
  LinksTest test{request.text("links"), request.texts("known"), request.text("evidence")};
  std::optional<Model> other;
  if (request.has("against")) test.against = &other.emplace(request.text("against"));
  return request.model().evaluate(test);
}

Evaluation measure(const Request& request, const std::string& name) {
  const Model& model = request.model();
  const std::string path = request.text(name);
  const std::string evidence = request.text("evidence");
  if (name == "similarity")
    return model.evaluate(
        SimilarityTest{path, ranks_concepts(request) ? request.text("ranking") : ""});
  if (name == "ratings") return model.evaluate(RatingsTest{path, evidence});
  if (name == "labelled") return model.evaluate(LabelledTest{path, request.text("dev"), evidence});
  if (name == "translations") return model.evaluate(TranslationsTest{path});
  if (name == "heldout") return model.evaluate(HeldOutTest{input_files({path}, request)});
  if (name == "categories")
    return model.evaluate(CategoriesTest{input_files({path}, request), request.integer("level"),
                                         request.has("first-label")});
  if (name == "links") return measure_links(request);
  if (!request.has("qrels"))
    fail<UsageError>("{} needs {} FILE too", request.spelled("queries"), request.spelled("qrels"));
  QueriesTest test{path, request.text("qrels")};
  if (request.has("ranking") && !(ranks_concepts(request) && request.has("similarity")))
    test.ranking = request.text("ranking");
  return model.evaluate(test);
}

void warn_of_ignored(const Request& request, std::vector<std::string>& warnings) {
  const auto ignore = [&](const char* name, const std::string& needed) {
    if (request.has(name))
      warnings.push_back(
          fmt::format("{} is ignored, since it needs {}", request.spelled(name), needed));
  };
  for (const auto& [name, needed] :
       {std::pair("known", "links"),
        {"by", "links"},
        {"against", "links"},
        {"given", "links"},
        {"given-text", "links"},
        {"among", "links"},
        {"type", "links"},
        {"prefix", "links"},
        {"dev", "labelled"},
        {"qrels", "queries"},
        {"ranking", ranks_concepts(request) ? "similarity" : "queries"},
        {"level", "categories"},
        {"first-label", "categories"}}) {
    if (!request.has(needed)) ignore(name, request.spelled(needed));
  }
  if (!request.has("links") && !request.has("ratings") && !request.has("labelled"))
    ignore("evidence", fmt::format("{}, {} or {}", request.spelled("links"),
                                   request.spelled("ratings"), request.spelled("labelled")));
}

/// The overall figures, or with --by a line for each group and a last one for all.
std::vector<Value> measures_table(const Value& all, const std::string& by,
                                  std::vector<Value> rows) {
  if (rows.empty()) {
    for (const auto& figure : all.items())
      rows.push_back({{"measure", figure.key()}, {"value", figure.value()}});
    return rows;
  }
  Value overall{{by, "(all)"}};
  for (const auto& figure : rows.front().items()) {
    const std::string& key = figure.key();
    if (key != by) overall[key] = all.value("links_" + key, all.value(key, Value()));
  }
  rows.push_back(overall);
  return rows;
}

void run_evaluate(const Request& request, Reply& reply) {
  std::vector<std::string> warnings;
  Value& all = reply.record;
  const std::string by = request.text("by");
  std::vector<Value> groups;
  for (const std::string name : {"similarity", "ratings", "links", "translations", "labelled",
                                 "queries", "heldout", "categories"}) {
    if (!request.has(name)) continue;
    const Evaluation found = measure(request, name);
    warnings.insert(warnings.end(), found.warnings.begin(), found.warnings.end());
    for (const auto& [key, value] : found.figures)
      all[all.contains(key) ? fmt::format("{}_{}", name, key) : key] = value;
    if (!request.has("by")) continue;
    const decltype(found.by_degree) by_relation(found.by_relation.begin(), found.by_relation.end());
    for (const auto& [group, figures] : by == "degree"      ? found.by_degree
                                        : by == "direction" ? found.by_direction
                                                            : by_relation) {
      Value& row = groups.emplace_back(Value{{by, group}});
      for (const auto& [key, value] : figures) row[key] = value;
    }
  }
  if (all.empty())
    fail<UsageError>("name a measure, such as {} FILE; see `blendspace evaluate --help`",
                     request.spelled("similarity"));
  warn_of_ignored(request, warnings);
  for (const std::string& warning : warnings) log::warn(warning);
  reply.set_table(measures_table(all, by, groups));
  if (!groups.empty()) all["by_" + by] = groups;
  if (!warnings.empty()) all["warnings"] = warnings;
}

}  // namespace

Command evaluate_command() {
  return with_filters(
      {.name = "evaluate",
       .usage = "MODEL",
       .summary =
           "Measure a model against held-out data.\n"
           "Each measure gives its coverage, and counts the rows that it left_out. overlap counts "
           "those that the model was built from, mirrored those that it holds backwards, and "
           "candidates what an answer is ranked among. Ranks are filtered and tie-aware; what "
           "cannot be answered is a miss.",
       .examples =
           {"blendspace evaluate model.h5 --similarity pairs.tsv",
            "blendspace evaluate model.h5 --links test.tsv --known valid.tsv",
            "blendspace evaluate learned.h5 --links test.tsv --by relation --against model.h5",
            "blendspace evaluate corpus.h5 --queries queries.tsv --qrels qrels.txt"},
       .arguments = with_reading_arguments(
           {arg::file("similarity", "word, word, rating: spearman"),
            arg::file("ratings", "start, relation, end, rating: agreement"),
            arg::file("links",
                      "true triples: mrr, hits1 and hits10, in both directions, each with a 95% "
                      "interval"),
            arg::text("by", "relation|direction|degree",
                      "give those figures for each relation, for the end that is asked for, or by "
                      "the number of assertions about a triple's less known concept"),
            given_argument, given_text_argument,
            arg::file("against", "compare them with another model's, triple by triple", "MODEL"),
            evidence_argument,
            arg::file("known", "more true triples, which are filtered out of the ranks", "FILE..."),
            arg::file("translations",
                      "word, translation: mrr, hits1 and hits10, ranked among the file's own "
                      "targets and not among all concepts"),
            arg::file("labelled",
                      "start, relation, end, 1 or 0: accuracy, and for a learned model "
                      "calibration_error"),
            arg::file("dev",
                      "the same, to choose the threshold on; without it a learned model cuts at a "
                      "confidence of 0.5"),
            arg::file("queries", "id, text, or BEIR's queries.jsonl: map, precision10 and ndcg10"),
            arg::file("qrels", "relevance judgements, as TREC or BEIR has them"),
            arg::text("ranking", "latent|keyword|conceptual|mixed|best|cosine",
                      "as for search, or with --similarity as for similar"),
            arg::file("heldout", "documents: perplexity by document completion"),
            arg::file("categories",
                      "labelled documents: top1 and top5 for any of a document's labels, and "
                      "micro_f1 and macro_f1 for all"),
            arg::flag("first-label", "count a document's first label alone as right"),
            arg::integer("level", "the level of the ontology to judge at")}),
       .run = run_evaluate});
}

}  // namespace blendspace::commands
