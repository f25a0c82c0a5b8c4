#include "commands/question.hpp"
#include "core/strings.hpp"

namespace blendspace::commands {
namespace {

Answer<Solution> ask_query(const Request& request) {
  if (request.words.empty())
    fail<UsageError>("give the conditions, as in '?x IsA bird . not ?x CapableOf fly'");
  return request.model().ask(ConditionsQuestion{join(request.words, " "), request.top()});
}

Value bindings_by_name(const Solution& solution) {
  Value all = Value::object();
  for (const auto& [variable, label] : solution.bindings) all[variable] = label;
  return all;
}

/// Those after the answer's own.
std::string other_bindings(const Solution& solution) {
  std::vector<std::string> others;
  for (const auto& [variable, label] : std::span(solution.bindings).subspan(1))
    others.push_back(fmt::format("?{} = {}", variable, label));
  return join(others, ", ");
}

std::string steps_in_words(const Solution& solution) {
  std::vector<std::string> steps;
  for (const ConditionStep& step : solution.steps)
    steps.push_back(fmt::format("{}{} {} {} ({})", step.negated ? "not " : "", step.start,
                                step.relation, step.end,
                                step.known ? "known" : fmt::format("{:.3g}", step.confidence)));
  return join(steps, "; ");
}

Columns<Solution> query_columns(const Request& request) {
  const bool is_data = request.is_for_data();
  return {{"bindings", bindings_by_name, is_data},
          {"label", [](const Solution& found) { return found.bindings.front().second; }, !is_data},
          {"confidence", &Solution::confidence},
          {"known", &Solution::known},
          {"bindings", other_bindings, !is_data},
          {"steps", steps_in_words, !is_data},
          {"steps", &Solution::steps,
           triple_and<ConditionStep>({{"negated", &ConditionStep::negated},
                                      {"known", &ConditionStep::known},
                                      {"confidence", &ConditionStep::confidence}}),
           is_data}};
}

}  // namespace

Command query_command() {
  return question(
      with_filters(
          {.name = "query",
           .usage = "MODEL CONDITIONS",
           .summary =
               "List the concepts that meet several conditions, known answers first.\n"
               "A condition is START RELATION END, in which ?x is a variable, and `not` may stand "
               "before it. Conditions are split by ' . ', and a label with spaces is in double "
               "quotes. The answers are those of the first variable.",
           .examples =
               {"blendspace query learned.h5 '?x AtLocation kitchen . ?x UsedFor cut'",
                "blendspace query learned.h5 '?x IsA bird . not ?x CapableOf fly'",
                "blendspace query learned.h5 '?x PartOf ?y . ?y IsA \"musical instrument\"'"},
           .arguments = {given_argument, given_text_argument}}),
      ask_query, query_columns);
}

}  // namespace blendspace::commands
