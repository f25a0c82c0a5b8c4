#include "query/predict.hpp"

#include "cli/asking/commands.hpp"
#include "cli/asking/question.hpp"
#include "core/error.hpp"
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

Columns predict_columns(const model::Model& /*model*/, const Arguments& arguments) {
  if (arguments.has("feature")) return {"label", "score"};
  Columns columns{"start", "relation", "end", "score", "known", "denied"};
  if (arguments.has("explain"))
    columns.insert(columns.end(), {"support.start", "support.relation", "support.end",
                                   "support.score", "support.sources"});
  return columns;
}

Answer ask_predict(query::Session& session, const Arguments& arguments) {
  const query::PredictOptions options{arguments.has("new"), arguments.value("in").value_or(""),
                                      top_of(arguments)};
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
    if (arguments.has("header") && !arguments.has("json")) {
      row["denied"] = found.known_weight < 0;
    } else if (found.known_weight < 0) {
      row["denied"] = arguments.has("json") ? Json(true) : Json("denied");
    }
    if (!arguments.has("explain")) continue;
    row["support"] = Json::array();
    for (const auto& [assertion, sources] : explain(session, found))
      row["support"].emplace_back(row_of(session.model, assertion))["sources"] = sources;
  }
  return answer;
}

}  // namespace

Command predict_command() {
  return question(
      {.name = "predict",
       .usage = "MODEL START RELATION END",
       .summary = "Score an assertion, or fill the slots that _ leaves open.\nA score orders "
                  "answers; it is not a probability. A model of a plain matrix takes ROW COLUMN.",
       .examples =
           {"blendspace predict model.h5 dog CapableOf _",
            "blendspace predict model.h5 dog _ _ --new --explain",
            "blendspace predict model.h5 --feature _ IsA animal 1 --feature _ CapableOf fly -1"},
       .flags = {{"new", "", "leave out what the sources already say"},
                 {"explain", "",
                  "name the known assertions, and their sources, that support each answer"},
                 {"in", "SOURCE", "fill open slots from this source"},
                 {"feature", "START RELATION END WEIGHT",
                  "list the concepts that fit a weighted set of features; may be repeated"}}},
      ask_predict, predict_columns);
}

}  // namespace blendspace::cli
