#pragma once

#include <span>
#include <utility>
#include <vector>

#include "commands/columns.hpp"
#include "commands/request.hpp"

namespace blendspace::commands {

/// Runs a question by itself.
void answer(const Request& request, Reply& reply);

/// For a batch, which goes on after a question that fails, unless that shows the model's damage.
Results results_or_error(const std::function<Results()>& ask);
/// Of questions that have one command and one model.
std::vector<Results> ask_all(std::span<const Request> requests);

inline const Argument evidence_argument =
    arg::text("evidence", "all|factors|graph",
              "what a prediction may use; factors is the stored vectors alone", "all");

inline Columns<Match> labels_and_scores(const Request& /*request*/) { return scores_by("label"); }

/// Completes a command that gives a list from a model and some words. It gains --top, --batch and
/// --header, and is served over HTTP. known.cpp in asking/ is the smallest example. To work on the
/// model itself, `ask` may return `request.model().state().answer(work)`, where `work` takes a
/// query::Session and gives a vector of results; see api/asking/state.hpp.
template <class Result>
Command question(Command command, Answer<Result> (*ask)(const Request&),
                 Columns<Result> (*columns)(const Request&)) {
  constexpr Index usual_results = 10;
  command.arguments.push_back(arg::integer("top", "how many results", usual_results));
  command.takes = Takes::words;
  command.launch = Launch::for_batch;
  command.is_served = true;
  if (!command.run) command.run = answer;
  command.ask = [=](const Request& request) { return results_of(ask(request), columns(request)); };
  command.headings = [=](const Request& request) { return headings_of(columns(request)); };
  return command;
}

}  // namespace blendspace::commands
