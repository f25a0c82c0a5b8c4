#include <algorithm>

#include "commands/building/building.hpp"
#include "pipeline/estimate.hpp"
#include "pipeline/learn.hpp"
#include "update/update.hpp"

namespace blendspace {
namespace commands {
namespace {

void learn_on(MPI_Comm comm, const std::string& model, const Request& request) {
  on_all_ranks(comm, [&](parallel::Comm ranks) {
    updating::learn_with_symmetric(ranks, model, settings_of(request));
  });
}

void run_learn(const Request& request, Reply& reply) {
  if (request.has("dry-run"))
    return reply_with_estimate(
        request,
        [&](int ranks) {
          return pipeline::dry_run(pipeline::GraphJob::learn, request.model_path,
                                   settings_of(request), ranks);
        },
        reply);

  learn_on(comm_of(request), request.model_path, request);
  describe_output(request.text("output"), request, reply);
}

bool serves_learning(const std::string& key) {
  return key == "symmetric" || std::ranges::count(pipeline::learn_options(), key) > 0;
}

}  // namespace

Command learn_command() {
  Command command = with_recipe(
      {.name = "learn",
       .usage = "MODEL -o NEW",
       .summary =
           "Learn to predict: train factors, mine rules, and fit a ranker over both.\n"
           "NEW is the model with all of that beside its SVD, and `predict` then gives confidences "
           "and reasons. `build --learn` does both steps. Run it alone, or under mpirun or srun.",
       .examples =
           {"mpirun -n 2 blendspace learn model.h5 -o learned.h5",
            "blendspace learn model.h5 --validation valid.tsv --judged checked.tsv -o learned.h5"},
       .arguments = {dry_run_flag()},
       .has_table = false,
       .run = run_learn},
      serves_learning);
  command.takes = Takes::nothing;
  for (Argument& each : command.arguments) {
    if (each.help.starts_with("learn: ")) each.help.erase(0, each.help.find(' ') + 1);
    if (each.name == "validation")
      each.help =
          "true triples to fit the ranker on; without them, a slice of the sources is held out";
  }
  return command;
}

}  // namespace commands

void learn(MPI_Comm comm, const std::string& model, const BuildOptions& options) {
  commands::learn_on(comm, model, commands::request_of("learn", {}, options));
}

void learn(const std::string& model, const BuildOptions& options) {
  learn(MPI_COMM_WORLD, model, options);
}

}  // namespace blendspace
