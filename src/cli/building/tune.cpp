#include "pipeline/tune.hpp"

#include "cli/asking/output.hpp"
#include "cli/building/commands.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/output_file.hpp"
#include "recipe/settings.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

namespace blendspace::cli {
namespace {

void run_tune(const Arguments& arguments) {
  const auto comm = parallel::Comm::world();
  recipe::Recipe recipe = recipe::make_recipe(arguments.positional, arguments.flags);
  const auto given = [&](const char* flag) { return arguments.value(flag).value_or(""); };
  if (std::ranges::count_if(
          std::array{"similarity", "ratings", "translations", "validation", "target"},
          [&](const char* flag) { return arguments.has(flag); }) > 1) {
    fail<UsageError>(
        "give one of --similarity, --ratings, --translations, --validation and --target");
  }
  // A recipe's own output is its model, which the tuned recipe must not replace.
  recipe.output = given("output");
  const pipeline::Tuned tuned = pipeline::tune(
      comm, recipe,
      {given("similarity"), given("ratings"), given("translations"), given("target")});
  const std::vector<std::string> parts = recipe.part_names();
  const auto described = [&](const pipeline::Trial& trial) {
    Json row{{"score", trial.score}, {"rank", trial.rank}};
    for (std::size_t p = 0; p < parts.size(); ++p) row["weights"][parts[p]] = trial.weights[p];
    return row;
  };
  comm.agree([&] {
    if (!comm.is_root()) return;
    Json rows = Json::array();
    for (std::size_t p = 0; p < parts.size(); ++p)
      rows.push_back(
          {{"name", parts[p]}, {"weight", recipe.weight_of(parts[p]) = tuned.best.weights[p]}});
    recipe.rank = tuned.best.rank;
    if (parts.size() == 1) rows[0]["rank"] = recipe.rank;
    const std::string path = std::exchange(recipe.output, "");
    write_whole_file(path, to_toml(with_absolute_paths(recipe)));
    log::note(fmt::format("{} went from {:.4f} to {:.4f}; wrote {}", tuned.measure,
                          tuned.trials.front().score, tuned.best.score, path));
    Json result = described(tuned.best);
    result["measure"] = tuned.measure;
    for (const pipeline::Trial& trial : tuned.trials) result["trials"].push_back(described(trial));
    fmt::print("{}", arguments.has("json")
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
              and_learning({"store", "align-to", "checkpoint", "checkpoint-every", "ontology",
                            "depth", "train"}),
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
