
#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "cli/asking/output.hpp"
#include "cli/building/commands.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "recipe/settings.hpp"

namespace blendspace::cli {
namespace {

void run_tune(const Arguments& arguments, const Ranks& ranks) {
  const Tuned tuned = tune(comm_of(ranks), arguments.positional, options_of(arguments));
  const std::vector<std::string>& parts = tuned.parts;
  const auto described = [&](const Trial& trial) {
    Json row{{"score", trial.score}, {"rank", trial.rank}};
    for (std::size_t p = 0; p < parts.size(); ++p) row["weights"][parts[p]] = trial.weights[p];
    return row;
  };
  ranks.on_first([&] {
    Json rows = Json::array();
    for (std::size_t p = 0; p < parts.size(); ++p)
      rows.push_back({{"name", parts[p]}, {"weight", tuned.best.weights[p]}});
    if (parts.size() == 1) rows[0]["rank"] = tuned.best.rank;
    Json result = described(tuned.best);
    result["measure"] = tuned.measure;
    for (const Trial& trial : tuned.trials) result["trials"].push_back(described(trial));
    print_result(arguments.has("json")
                     ? json_line(result)
                     : table_for(arguments, rows,
                                 parts.size() == 1 ? Columns{"name", "weight", "rank"}
                                                   : Columns{"name", "weight"}));
  });
}

}  // namespace

Command tune_command() {
  return {.name = "tune",
          .usage = "[NAME=]PATH... -o RECIPE",
          .summary =
              "Choose weights, or k for a single source, on held-out data, and write the "
              "recipe.\nWithout a "
              "file to judge on, assertions of the target source are held out of all sources.",
          .examples = {"mpirun -n 2 blendspace tune cn=conceptnet/ wn=wordnet/ -o tuned.toml",
                       "blendspace tune --recipe blend.toml --similarity pairs.tsv -o tuned.toml"},
          .flags = recipe_flags(
              api::Task::tune,
              {{"output", "FILE", "the recipe to write", 'o'},
               {"target", "NAME", "the source whose assertions are held out (default: the first)"},
               {"similarity", "FILE", "judge on these word-pair ratings"},
               {"ratings", "FILE", "judge on these rated assertions"},
               {"translations", "FILE", "judge on these pairs across the first bridge"},
               header_flag}),
          .launch = Launch::always,
          .run = run_tune};
}

}  // namespace blendspace::cli
