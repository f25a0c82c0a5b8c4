#include "commands/question.hpp"
#include "core/log.hpp"
#include "core/strings.hpp"

namespace blendspace::commands {
namespace {

/// Each concept is the `start` of its result.
Answer<Prediction> ask_features(const Request& request) {
  const std::string feature = request.spelled("feature");
  if (!request.words.empty()) fail<UsageError>("give either three slots or {}, not both", feature);
  const std::vector<std::string> words = request.texts("feature");
  if (words.size() % 4 != 0) fail<UsageError>("{} needs START RELATION END WEIGHT", feature);
  FeatureQuestion asked{{}, request.has("new"), request.text("in"), request.top()};
  for (std::size_t i = 0; i < words.size(); i += 4) {
    const std::optional<double> weight = parse_number(words[i + 3]);
    if (!weight)
      fail<UsageError>("{} takes a finite number such as 0.5, not '{}'", feature, words[i + 3]);
    asked.features.push_back({words[i], words[i + 1], words[i + 2], *weight});
  }
  const Answer<Match> fitting = request.model().ask(asked);
  Answer<Prediction> found{.warnings = fitting.warnings};
  for (const auto& [label, score] : fitting.results)
    found.results.push_back({.start = label, .score = score});
  return found;
}

Answer<Prediction> ask_predict(const Request& request) {
  if (request.has("feature")) return ask_features(request);
  std::vector<std::string> slots = request.words;
  if (slots.size() == 2 && request.model().summary().relations.empty())
    slots.insert(slots.begin() + 1, "");
  if (slots.size() != 3)
    fail<UsageError>(
        "predict takes three slots, with _ for an open one, as in `dog CapableOf _`; quote a label "
        "that has spaces");
  return request.model().ask(PredictQuestion{slots[0], slots[1], slots[2], request.has("new"),
                                             request.has("explain"), request.text("evidence"),
                                             request.text("in"), request.top()});
}

Columns<Prediction> predict_columns(const Request& request) {
  if (request.has("feature")) return {{"label", &Prediction::start}, {"score", &Prediction::score}};
  const ModelSummary& about = request.model().summary();
  const bool is_data = request.is_for_data();
  const auto if_denied = [](auto mark) {
    return [mark](const Prediction& found) {
      return found.denied ? std::optional(mark) : std::nullopt;
    };
  };
  Columns<Prediction> columns =
      triple_and<Prediction>({{"score", &Prediction::score},
                              {"known", &Prediction::known},
                              {"denied", &Prediction::denied, request.has_header()},
                              {"confidence", &Prediction::confidence, about.is_learned},
                              {"denied", if_denied(true), is_data},
                              {"denied", if_denied("denied"), request.is_for_text()}});
  if (!request.has("explain")) return columns;

  // In a table the evidence says it all, where there is any.
  const bool has_evidence = about.is_learned || (!about.is_classic && !about.relations.empty());
  columns.push_back(Column<Prediction>("evidence", &Prediction::evidence, evidence_columns(request),
                                       is_data || has_evidence)
                        .unless_empty(!is_data));
  columns.emplace_back(
      "support", &Prediction::support,
      triple_and<Ground>({{"score", &Ground::score}, {"sources", &Ground::sources}}),
      is_data || !has_evidence);
  return columns;
}

void run_predict(const Request& request, Reply& reply) {
  answer(request, reply);
  const ModelSummary& about = request.model().summary();
  if (request.form == Form::terminal && !request.has("feature") && !about.relations.empty() &&
      !about.is_learned)
    log::note("`blendspace learn` would give this model better answers, each with a confidence");
}

}  // namespace

Command predict_command() {
  return question(
      with_filters(
          {.name = "predict",
           .usage = "MODEL START RELATION END",
           .summary = "Score an assertion, or fill the slots that _ leaves open.\n"
                      "A score orders answers. After `blendspace learn`, each answer also has a "
                      "confidence from 0 to 1. A model of a plain matrix takes ROW COLUMN.",
           .examples = {"blendspace predict model.h5 dog CapableOf _",
                        "blendspace predict model.h5 dog _ _ --new --explain",
                        "blendspace predict model.h5 dingo CapableOf _ --given dingo.tsv",
                        "blendspace predict model.h5 --feature _ IsA animal 1 --feature _ "
                        "CapableOf fly -1"},
           .arguments =
               {arg::flag("new", "leave out what the sources already say"),
                arg::flag(
                    "explain",
                    "show the evidence for each answer, with its assertions and their sources"),
                evidence_argument, given_argument, given_text_argument,
                arg::text("in", "SOURCE", "fill open slots from this source"),
                arg::list(
                    "feature", "START RELATION END WEIGHT",
                    "list the concepts that fit a weighted set of features; may be repeated")},
           .run = run_predict}),
      ask_predict, predict_columns);
}

}  // namespace blendspace::commands
