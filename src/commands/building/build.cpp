#include "pipeline/build.hpp"
#include "commands/building/building.hpp"
#include "pipeline/estimate.hpp"

namespace blendspace {
namespace commands {
namespace {

std::string build_on(MPI_Comm comm, const Request& request) {
  const recipe::Recipe recipe = recipe_of(request);
  on_all_ranks(comm, [&](parallel::Comm ranks) { pipeline::build(ranks, recipe); });
  return recipe.output;
}

void run_build(const Request& request, Reply& reply) {
  if (!request.has("dry-run"))
    return describe_output(build_on(comm_of(request), request), request, reply);
  reply_with_estimate(
      request, [&](int ranks) { return pipeline::dry_run(recipe_of(request), ranks); }, reply);
}

}  // namespace

Command build_command() {
  return with_recipe(
      {.name = "build",
       .usage = "[NAME=]PATH... -o MODEL",
       .summary =
           "Read sources, blend and factor them, and write a model.\n"
           "A PATH is a file, a folder of shards or a quoted glob; a repeated NAME adds shards. An "
           "option marked [NAME=] is for one source or, without NAME, for all. Run it alone, or "
           "under mpirun or srun.",
       .examples = {"blendspace build facts.tsv --learn -o model.h5",
                    "blendspace build documents.jsonl --keep-text -o corpus.h5",
                    "blendspace build table.csv --format table --method pca -k 2 -o pca.h5",
                    ("mpirun -n 2 blendspace build cn=conceptnet/ wn=/usr/share/wordnet --weight "
                     "wn=0.4 -o model.h5"),
                    "blendspace build en=en.tsv fr=fr.tsv --bridge en:fr=dictionary.tsv -o both.h5",
                    "blendspace build documents.jsonl --method lda -k 50 --keep-text -o topics.h5",
                    "srun --mpi=pmix blendspace build --recipe big.toml --checkpoint state/"},
       .arguments = {dry_run_flag()},

       .has_table = false,
       .run = run_build},
      [](const std::string& /*key*/) { return true; });
}

}  // namespace commands

std::string build(MPI_Comm comm, const std::vector<std::string>& sources,
                  const BuildOptions& options) {
  return commands::build_on(comm, commands::request_of("build", sources, options));
}

void build(const std::vector<std::string>& sources, const BuildOptions& options) {
  build(MPI_COMM_WORLD, sources, options);
}

BuildEstimate estimate_build(const std::vector<std::string>& sources, const BuildOptions& options,
                             int ranks) {
  if (ranks < 1) fail<UsageError>("ranks must be at least 1");
  return pipeline::dry_run(commands::recipe_of(commands::request_of("build", sources, options)),
                           ranks);
}

}  // namespace blendspace
