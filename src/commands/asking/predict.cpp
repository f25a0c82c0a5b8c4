

#include <string>
#include <utility>
#include <vector>

#include "cli/asking/commands.hpp"
#include "cli/asking/question.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/strings.hpp"
#include "recipe/option.hpp"

namespace blendspace::cli {
namespace {

template <class Triple>
Json row_of(const Triple& triple) {
  return {{"start", triple.start},
          {"relation", triple.relation},
          {"end", triple.end},
          {"score", triple.score}};
}

Reply ask_features(const Model& model, const Arguments& arguments) {
  if (!arguments.positional.empty())
    fail<UsageError>("give either three slots or --feature, not both");
  const std::vector<std::string> words = arguments.values("feature");
  if (words.size() % 4 != 0) fail<UsageError>("--feature needs START RELATION END WEIGHT");
  FeatureQuestion question{{}, arguments.has("new"), arguments.text("in"), top_of(arguments)};
  for (std::size_t i = 0; i < words.size(); i += 4)
    question.features.push_back(
        {words[i], words[i + 1], words[i + 2],
         recipe::detail::parse_real("feature", words[i + 3], recipe::Range::any)});
  return reply_of(model.ask(question));
}

Columns predict_columns(const Model& model, const Arguments& arguments) {
  if (arguments.has("feature")) return {"label", "score"};
  Columns columns{"start", "relation", "end", "score", "known", "denied"};
  const bool is_learned = model.summary().is_learned;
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
std::string in_words(const Reason& reason) {
  std::vector<std::string> grounds;
  grounds.reserve(reason.grounds.size());
  for (const auto& [start, relation, end, is_asserted, sources, score] : reason.grounds)
    grounds.push_back(fmt::format("{} {} {}", start, relation, end) +
                      (sources.empty() ? "" : " [" + join(sources, ", ") + "]"));
  if (reason.rule)
    grounds.push_back(fmt::format("rule: {} (right {}{:.0f} times in {:.0f})", reason.rule->text,
                                  reason.rule->is_sampled ? "about " : "", reason.rule->right,
                                  reason.rule->reached));
  return join(grounds, "; ");
}

void add_details(const Reason& reason, Json& part) {
  part["assertions"] = Json::array();
  if (reason.rule)
    part["rule"] = {{"text", reason.rule->text}, {"confidence", reason.rule->confidence}};
  for (const auto& [start, relation, end, is_asserted, sources, score] : reason.grounds)
    part[is_asserted ? "assertions" : "other_links"].push_back(
        {{"start", start}, {"relation", relation}, {"end", end}, {"sources", sources}});
}

void add_explanation(const Prediction& found, bool as_json, Json& row) {
  for (const Reason& reason : found.evidence) {
    Json part{{"kind", reason.kind},
              {"contribution", reason.contribution},
              {"because", in_words(reason)}};
    if (as_json) add_details(reason, part);
    row["evidence"].push_back(part);
  }
  // In a table the evidence says it all.
  if (!as_json && found.confidence) return;
  row["support"] = Json::array();
  for (const Ground& ground : found.support)
    row["support"].emplace_back(row_of(ground))["sources"] = ground.sources;
}

Reply ask_predict(const Model& model, const Arguments& arguments) {
  if (arguments.has("feature")) return ask_features(model, arguments);
  const bool has_relations = !model.summary().relations.empty();
  std::vector<std::string> slots = arguments.positional;
  if (slots.size() == 2 && !has_relations) slots.insert(slots.begin() + 1, "");
  if (slots.size() != 3)
    fail<UsageError>(
        "predict takes three slots, with _ for an open one, as in `dog CapableOf _`; quote a label "
        "that has spaces");

  const Answer<Prediction> answer = model.ask(
      PredictQuestion{slots[0], slots[1], slots[2], arguments.has("new"), arguments.has("explain"),
                      arguments.text("evidence", "all"), arguments.text("in"), top_of(arguments)});
  const bool as_json = arguments.has("json");
  Reply reply{.warnings = answer.warnings};
  for (const Prediction& found : answer.results) {
    Json& row = reply.results.emplace_back(row_of(found));
    row["known"] = found.known;
    if (found.confidence) row["confidence"] = *found.confidence;
    if (arguments.has("header") && !as_json) {
      row["denied"] = found.denied;
    } else if (found.denied) {
      row["denied"] = as_json ? Json(true) : Json("denied");
    }
    if (arguments.has("explain")) add_explanation(found, as_json, row);
  }
  if (is_terminal() && !as_json && !arguments.has("batch") && has_relations &&
      !model.summary().is_learned)
    log::note("`blendspace learn` would give this model better answers, each with a confidence");
  return reply;
}

Reply ask_known(const Model& model, const Arguments& arguments) {
  if (arguments.positional.size() != 1)
    fail<UsageError>("known takes one concept; quote a label that has spaces");
  const Answer<KnownAssertion> answer =
      model.ask(KnownQuestion{arguments.positional.front(), top_of(arguments)});
  Reply reply{.warnings = answer.warnings};
  for (const auto& [start, relation, end, weight, sources, denied_by] : answer.results) {
    reply.results.push_back({{"start", start},
                             {"relation", relation},
                             {"end", end},
                             {"weight", weight},
                             {"sources", sources}});
    if (!denied_by.empty() || (arguments.has("header") && !arguments.has("json")))
      reply.results.back()["denied_by"] = denied_by;
  }
  return reply;
}

}  // namespace

Command known_command() {
  return question(
      {.name = "known",
       .usage = "MODEL CONCEPT",
       .summary = "List what the sources say of a concept, the heaviest first.\nA "
                  "negative weight is a denial. A contradiction also has the sources that deny it.",
       .examples = {"blendspace known model.h5 dog --top 20"}},
      ask_known, [](const Model& /*model*/, const Arguments& /*arguments*/) {
        return Columns{"start", "relation", "end", "weight", "sources", "denied_by"};
      });
}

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
