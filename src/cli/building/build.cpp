#include "pipeline/build.hpp"

#include "cli/asking/commands.hpp"
#include "cli/building/commands.hpp"
#include "recipe/settings.hpp"

namespace blendspace::cli {
namespace {

void run_build(const Arguments& arguments) {
  const auto comm = parallel::Comm::world();
  const recipe::Recipe recipe = recipe::make_recipe(arguments.positional, arguments.flags);
  if (arguments.has("dry-run")) {
    return comm.agree([&] {
      if (comm.is_root()) print_dry_run(recipe, comm.size(), arguments.has("json"));
    });
  }
  pipeline::build(comm, recipe);
  comm.agree([&] {
    if (comm.is_root() && arguments.has("json")) print_info(recipe.output, arguments);
  });
}

}  // namespace

Command build_command() {
  return {
      .name = "build",
      .usage = "[NAME=]PATH... -o MODEL",
      .summary =
          "Read sources, blend and factor them, and write a model.\n"
          "A PATH is a file, a folder of shards or a quoted glob; a repeated NAME adds shards. An\n"
          "option marked [NAME=] is for one source or, without NAME, for all. Run it alone, or\n"
          "under mpirun or srun.",
      .examples = {"mpirun -n 2 blendspace build cn=conceptnet/ wn=/usr/share/wordnet --weight "
                   "wn=0.4 -o model.h5",
                   "blendspace build en=en.tsv fr=fr.tsv --bridge en:fr=dictionary.tsv -o both.h5",
                   "blendspace build documents.jsonl --method lda -k 50 -o topics.h5",
                   "srun --mpi=pmix blendspace build --recipe big.toml --checkpoint state/"},
      .flags = recipe_flags(
          {}, {{"dry-run", "",
                "estimate shape, memory and disk from a sample, and print an #SBATCH header"}}),
      .launch = Launch::always,
      .run = run_build};
}

}  // namespace blendspace::cli
