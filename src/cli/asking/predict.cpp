#include "query/predict/predict.hpp"

#include <unistd.h>

#include "cli/asking/commands.hpp"
#include "cli/asking/question.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/strings.hpp"
#include "learned/schema.hpp"
#include "query/predict/reasons.hpp"
#include "recipe/option.hpp"

#include <string>
#include <utility>
#include <vector>

namespace blendspace::cli {
namespace {

Json row_of(const model::Model& model, const query::Prediction& found) {
  return {{"start", model.label(found.start)},
          {"relation", found.relation < 0 ? "" : model.relations[found.relation]},
          {"end", model::readable(model.label(found.end))},
          {"score", found.score}};
}

Answer ask_features(query::Session& session, const Arguments& arguments,
                    const query::PredictOptions& options) {
  if (!arguments.positional.empty())
    fail<UsageError>("give either three slots or --feature, not both");
  const std::vector<std::string> words = arguments.values("feature");
  if (words.size() % 4 != 0) fail<UsageError>("--feature needs START RELATION END WEIGHT");
  std::vector<std::pair<query::Pattern, double>> features;
  for (std::size_t i = 0; i < words.size(); i += 4) {
    features.emplace_back(query::Pattern{words[i], words[i + 1], words[i + 2]},
                          recipe::detail::parse_real("feature", words[i + 3], recipe::Range::any));
  }
  return {listed(session.model, fitting_concepts(session, features, options))};
}

Columns predict_columns(const model::Model& model, const Arguments& arguments) {
  if (arguments.has("feature")) return {"label", "score"};
  Columns columns{"start", "relation", "end", "score", "known", "denied"};
  const bool is_learned = model.file.has(learned::schema::group);
  if (is_learned) columns.emplace_back("confidence");
  if (arguments.has("explain") && is_learned) {
    columns.insert(columns.end(), {"evidence.kind", "evidence.contribution", "evidence.because"});
  } else if (arguments.has("explain")) {
    columns.insert(columns.end(), {"support.start", "support.relation", "support.end",
                                   "support.score", "support.sources"});
  }
  return columns;
}

/// One line: the assertions with their sources, and the rule that they meet.
std::string in_words(const query::Reason& reason) {
  std::vector<std::string> grounds;
  grounds.reserve(reason.grounds.size());
  for (const auto& [start, relation, end, is_asserted, sources] : reason.grounds)
    grounds.push_back(fmt::format("{} {} {}", start, relation, end) +
                      (sources.empty() ? "" : " [" + join(sources, ", ") + "]"));
  if (reason.rule)
    grounds.push_back(fmt::format("rule: {} (right {:.0f} times in {:.0f})", reason.rule->text,
                                  reason.rule->right, reason.rule->reached));
  return join(grounds, "; ");
}

/// `support` gets the assertions that speak for the answer, in the form that any model gives them.
void add_details(const query::Reason& reason, Json& part, Json& support) {
  part["assertions"] = Json::array();
  if (reason.rule)
    part["rule"] = {{"text", reason.rule->text}, {"confidence", reason.rule->confidence}};
  for (const auto& [start, relation, end, is_asserted, sources] : reason.grounds) {
    Json ground{{"start", start}, {"relation", relation}, {"end", end}, {"sources", sources}};
    part[is_asserted ? "assertions" : "other_links"].push_back(ground);
    ground["score"] = reason.contribution;
    if (is_asserted && reason.contribution > 0) support.push_back(ground);
  }
}

void add_evidence(const std::vector<query::Reason>& reasons, bool as_json, Json& row) {
  Json support = Json::array();
  for (const query::Reason& reason : reasons) {
    Json part{{"kind", reason.kind},
              {"contribution", reason.contribution},
              {"because", in_words(reason)}};
    if (as_json) add_details(reason, part, support);
    row["evidence"].push_back(part);
  }
  if (as_json) row["support"] = support;
}

void mention_learning(const query::Session& session, const Arguments& arguments) {
  const bool at_terminal =
      isatty(STDOUT_FILENO) != 0 && !arguments.has("json") && !arguments.has("batch");
  if (at_terminal && !session.learned.exists() && !session.model.relations.empty())
    log::note("`blendspace learn` would give this model better answers, each with a confidence");
}

Answer ask_predict(query::Session& session, const Arguments& arguments) {
  const query::PredictOptions options{
      arguments.has("new"), arguments.value("in").value_or(""), top_of(arguments),
      query::basis_named(arguments.value("evidence").value_or("all"))};
  if (arguments.has("feature")) return ask_features(session, arguments, options);
  std::vector<std::string> slots = arguments.positional;
  if (slots.size() == 2 && session.model.relations.empty()) slots.insert(slots.begin() + 1, "");
  if (slots.size() != 3)
    fail<UsageError>(
        "predict takes three slots, with _ for an open one, as in `dog CapableOf _`; quote a label "
        "that has spaces");
  Answer answer;
  for (const query::Prediction& found : predict(session, {slots[0], slots[1], slots[2]}, options)) {
    Json& row = answer.results.emplace_back(row_of(session.model, found));
    row["known"] = found.known_weight != 0;
    if (found.confidence) row["confidence"] = *found.confidence;
    if (arguments.has("header") && !arguments.has("json")) {
      row["denied"] = found.known_weight < 0;
    } else if (found.known_weight < 0) {
      row["denied"] = arguments.has("json") ? Json(true) : Json("denied");
    }
    if (!arguments.has("explain")) continue;
    if (session.learned.exists()) {
      add_evidence(reasons_for(session, found, options.basis), arguments.has("json"), row);
      continue;
    }
    row["support"] = Json::array();
    for (const auto& [assertion, sources] : explain(session, found))
      row["support"].emplace_back(row_of(session.model, assertion))["sources"] = sources;
  }
  mention_learning(session, arguments);
  return answer;
}

}  // namespace

Command predict_command() {
  return question(
      {.name = "predict",
       .usage = "MODEL START RELATION END",
       .summary = "Score an assertion, or fill the slots that _ leaves open.\nA score orders "
                  "answers. After `blendspace learn`, each answer also has a confidence from 0 to "
                  "1.\nA model of a plain matrix takes ROW COLUMN.",
       .examples =
           {"blendspace predict model.h5 dog CapableOf _",
            "blendspace predict model.h5 dog _ _ --new --explain",
            "blendspace predict model.h5 --feature _ IsA animal 1 --feature _ CapableOf fly -1"},
       .flags = {{"new", "", "leave out what the sources already say"},
                 {"explain", "",
                  "show the evidence for each answer, with its assertions and their sources"},
                 evidence_flag,
                 {"in", "SOURCE", "fill open slots from this source"},
                 {"feature", "START RELATION END WEIGHT",
                  "list the concepts that fit a weighted set of features; may be repeated"}}},
      ask_predict, predict_columns);
}

}  // namespace blendspace::cli
