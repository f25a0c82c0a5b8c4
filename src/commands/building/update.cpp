
#include <string>

#include "cli/asking/commands.hpp"
#include "commands/building/commands.hpp"

namespace blendspace::cli {
namespace {

void run_update(const Arguments& arguments, const Ranks& ranks) {
  const std::string& model = model_argument(arguments, 0, any_number);
  update(comm_of(ranks), model, {arguments.positional.begin() + 1, arguments.positional.end()},
         options_of(arguments));
  describe_output(arguments.text("output"), arguments, ranks);
}

}  // namespace

Command update_command() {
  return {
      .name = "update",
      .usage = "MODEL [NAME=]PATH... -o NEW",
      .summary =
          "Add or remove assertions, documents or sources, without the original shards.\nThe "
          "result is the model that a build of the "
          "changed data would give. Removals come first. A known\nNAME adds to that source, and a "
          "new one adds a source. Weights and "
          "solver settings may change,\nand --format and the like describe this update's files. "
          "The old file is never touched.",
      .examples = {"blendspace update model.h5 cn=this-week.tsv -o next.h5",
                   "blendspace update model.h5 cn=this-week.tsv --keep-axes -o next.h5",
                   "blendspace update model.h5 --remove retracted.tsv --remove wn -o next.h5"},
      .flags = recipe_flags(api::Task::update,
                            {{"remove", "[NAME=]PATH",
                              "take out this file's assertions, cells or documents, or with NAME "
                              "alone a whole source"},
                             {"keep-axes", "",
                              "place what has changed in the old space, without a new solve; the "
                              "other vectors do not move"}}),
      .launch = Launch::always,
      .run = run_update};
}

}  // namespace blendspace::cli
