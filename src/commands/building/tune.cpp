
#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "cli/output.hpp"
#include "commands/building/commands.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "recipe/settings.hpp"

namespace blendspace::cli {
namespace {

std::string weight_table(const Tuned& tuned, const Arguments& arguments) {
  Json rows = Json::array();
  for (std::size_t p = 0; p < tuned.parts.size(); ++p)
    rows.push_back({{"name", tuned.parts[p]}, {"weight", tuned.best.weights[p]}});
  if (rows.size() > 1) return table_for(arguments, rows, {"name", "weight"});
  rows[0]["rank"] = tuned.best.rank;
  return table_for(arguments, rows, {"name", "weight", "rank"});
}

std::string topic_table(const Tuned& tuned, const Arguments& arguments) {
  Json rows = Json::array();
  for (const Trial& trial : tuned.trials)
    rows.push_back({{"rank", trial.rank},
                    {"coherence", trial.score},
                    {"perplexity", trial.perplexity.value_or(0)},
                    {"best", trial.rank == tuned.best.rank}});
  return table_for(arguments, rows, {"rank", "coherence", "perplexity", "best"});
}

void run_tune(const Arguments& arguments, const Ranks& ranks) {
  const Tuned tuned = tune(comm_of(ranks), arguments.positional, options_of(arguments));
  const std::vector<std::string>& parts = tuned.parts;
  const auto described = [&](const Trial& trial) {
    Json row{{"score", trial.score}, {"rank", trial.rank}};
    if (trial.perplexity)
      row.update({{"coherence", trial.score}, {"perplexity", *trial.perplexity}});
    for (std::size_t p = 0; p < parts.size(); ++p) row["weights"][parts[p]] = trial.weights[p];
    return row;
  };
  ranks.on_first([&] {
    Json result = described(tuned.best);
    result["measure"] = tuned.measure;
    for (const Trial& trial : tuned.trials) result["trials"].push_back(described(trial));
    if (arguments.has("json")) return print_result(json_line(result));
    print_result(tuned.best.perplexity ? topic_table(tuned, arguments)
                                       : weight_table(tuned, arguments));
  });
}

}  // namespace

Command tune_command() {
  return {.name = "tune",
          .usage = "[NAME=]PATH... -o RECIPE",
          .summary =
              "Choose sources' weights, or k for a single source, on held-out data.\n"
              "It writes a recipe. Without a file to judge on, assertions of the target source are "
              "held\n"
              "out of all sources.\n"
              "With --method lda or plsa it compares numbers of topics, by coherence and by "
              "perplexity on\n"
              "a tenth of the documents, and -o may be left out.",
          .examples = {"mpirun -n 2 blendspace tune cn=conceptnet/ wn=wordnet/ -o tuned.toml",
                       "blendspace tune --recipe blend.toml --similarity pairs.tsv -o tuned.toml",
                       "blendspace tune news.jsonl --method lda -k 10,20,40"},
          .flags = recipe_flags(
              api::Task::tune,
              {{"output", "FILE", "the recipe to write", 'o'},
               {"rank", "N,N,...", "the number of axes or topics; several are compared", 'k'},
               {"target", "NAME", "the source whose assertions are held out (default: the first)"},
               {"similarity", "FILE", "judge on these word-pair ratings"},
               {"ratings", "FILE", "judge on these rated assertions"},
               {"translations", "FILE", "judge on these pairs across the first bridge"},
               header_flag}),
          .launch = Launch::always,
          .run = run_tune};
}

}  // namespace blendspace::cli
