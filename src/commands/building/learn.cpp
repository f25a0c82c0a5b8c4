
#include <algorithm>
#include <vector>

#include "cli/asking/commands.hpp"
#include "commands/building/commands.hpp"

namespace blendspace::cli {
namespace {

void run_learn(const Arguments& arguments, const Ranks& ranks) {
  learn(comm_of(ranks), model_argument(arguments), options_of(arguments));
  describe_output(arguments.text("output"), arguments, ranks);
}

std::vector<Flag> learn_flags() {
  std::vector<Flag> flags = recipe_flags(api::Task::learn, {});
  for (Flag& flag : flags) {
    if (flag.help.starts_with("learn: ")) flag.help.erase(0, flag.help.find(' ') + 1);
    if (flag.name == "validation")
      flag.help =
          "true triples to fit the ranker on; without them, a slice of the sources is held out";
  }
  return flags;
}

}  // namespace

Command learn_command() {
  return {
      .name = "learn",
      .usage = "MODEL -o NEW",
      .summary =
          "Learn to predict: train factors, mine rules, and fit a ranker over both.\nNEW is the "
          "model with all of that beside its SVD, and "
          "`predict` then gives confidences and\nreasons. `build --learn` does both steps. Run it "
          "alone, or under mpirun or srun.",
      .examples =
          {"mpirun -n 2 blendspace learn model.h5 -o learned.h5",
           "blendspace learn model.h5 --validation valid.tsv --judged checked.tsv -o learned.h5"},
      .flags = learn_flags(),
      .launch = Launch::always,
      .run = run_learn};
}

}  // namespace blendspace::cli
