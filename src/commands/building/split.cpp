
#include <fmt/core.h>

#include <algorithm>

#include "cli/output.hpp"
#include "commands/building/commands.hpp"
#include "recipe/settings.hpp"

namespace blendspace::cli {
namespace {

void run_split(const Arguments& arguments, const Ranks& ranks) {
  const SplitCounts counts = split(comm_of(ranks), arguments.positional, options_of(arguments));
  const Json all{{"train", counts.train},
                 {"valid", counts.valid},
                 {"test", counts.test},
                 {"kept_back", counts.kept_back}};
  Json rows = Json::array();
  for (const auto& count : all.items())
    rows.push_back({{"part", count.key()}, {"assertions", count.value()}});
  if (ranks.rank() == 0)
    print_result(arguments.has("json") ? json_line(all)
                                       : table_for(arguments, rows, {"part", "assertions"}));
}

std::vector<Flag> split_flags() {
  return recipe_flags(api::Task::split, {{"output", "FOLDER",
                                          "where to write train.tsv, valid.tsv and test.tsv", 'o'},
                                         {"valid", "X", "the share to validate on (default: 0.1)"},
                                         {"test", "X", "the share to test on (default: 0.1)"},
                                         header_flag});
}

}  // namespace

Command split_command() {
  return {.name = "split",
          .usage = "[NAME=]PATH... -o FOLDER",
          .summary =
              "Split assertions into parts to train, validate and test on.\nAll assertions between "
              "two concepts go to one part, so none can be read off its mirror.\n"
              "Denials stay in training, and so does whatever a concept needs to be known there.",
          .examples = {"blendspace split knowledge.tsv -o parts/",
                       "blendspace split shards/ --valid 0.02 --test 0.02 --seed 7 -o parts/"},
          .flags = split_flags(),
          .launch = Launch::always,
          .run = run_split};
}

}  // namespace blendspace::cli
