#include "update/update.hpp"
#include "commands/building/building.hpp"

namespace blendspace {
namespace commands {
namespace {

void update_on(MPI_Comm comm, const std::string& model, const Request& request) {
  const updating::UpdateJob change{.model = model,
                                   .added = request.words,
                                   .removed = request.texts("remove"),
                                   .settings = settings_of(request),
                                   .keeps_axes = request.has("keep-axes"),
                                   .verdicts = request.text("verdicts")};
  if (request.texts("verdicts").size() > 1)
    fail<UsageError>("{} was given twice; join the lists, or update twice",
                     request.spelled("verdicts"));
  on_all_ranks(comm, [&](parallel::Comm ranks) { updating::update(ranks, change); });
}

void run_update(const Request& request, Reply& reply) {
  update_on(comm_of(request), request.model_path, request);
  describe_output(request.text("output"), request, reply);
}

}  // namespace

Command update_command() {
  return with_recipe(
      {.name = "update",
       .usage = "MODEL [NAME=]PATH... -o NEW",
       .summary =
           "Add or remove assertions, documents or sources, without the original shards.\n"
           "The result is the model that a build of the changed data would give. Removals come "
           "first. A known NAME adds to that source, and a new one adds a source. Weights and "
           "solver settings may change, and --format and the like describe this update's files. "
           "The old file is never touched.",
       .examples =
           {"blendspace update model.h5 cn=this-week.tsv -o next.h5",
            "blendspace update model.h5 cn=this-week.tsv --keep-axes -o next.h5",
            "blendspace update learned.h5 --verdicts judged.tsv --same pairs.tsv -o next.h5",
            "blendspace update model.h5 --remove retracted.tsv --remove wn -o next.h5"},
       .arguments = {arg::file(
                         "remove",
                         "take out this file's assertions, cells or documents, or with NAME alone "
                         "a whole source",
                         "[NAME=]PATH"),
                     arg::file("verdicts",
                               "a reviewed list of start, relation, end and a mark: true rows are "
                               "asserted, false ones denied, and the confidence learns from both",
                               "[NAME=]PATH"),
                     arg::flag(
                         "keep-axes",
                         "place what has changed in the old space, without a new solve; the other "
                         "vectors do not move")},
       .has_table = false,
       .run = run_update},
      shared_keys_but({"recipe"}));
}

}  // namespace commands

void update(MPI_Comm comm, const std::string& model, const std::vector<std::string>& added,
            const BuildOptions& options) {
  commands::update_on(comm, model, commands::request_of("update", added, options));
}

}  // namespace blendspace
