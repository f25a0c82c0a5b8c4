#include "pipeline/split.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/asking/output.hpp"
#include "cli/building/commands.hpp"
#include "recipe/settings.hpp"

namespace blendspace::cli {
namespace {

constexpr double usual_share = 0.1;

void run_split(const Arguments& arguments) {
  const auto comm = parallel::Comm::world();
  const pipeline::SplitCounts counts =
      pipeline::split(comm, recipe::make_recipe(arguments.positional, arguments.flags),
                      arguments.number("valid").value_or(usual_share),
                      arguments.number("test").value_or(usual_share));
  Json all;
  for (std::size_t part = 0; part < counts.parts.size(); ++part)
    all[pipeline::part_names.at(part)] = counts.parts.at(part);
  all["kept_back"] = counts.kept_back;
  Json rows = Json::array();
  for (const auto& count : all.items())
    rows.push_back({{"part", count.key()}, {"assertions", count.value()}});
  if (comm.is_root())
    fmt::print("{}", arguments.has("json") ? json_line(all)
                                           : table_for(arguments, rows, {"part", "assertions"}));
}

std::vector<Flag> split_flags() {
  std::vector<Flag> flags = recipe_flags({}, {});
  std::erase_if(flags, [](const Flag& flag) {
    return flag.name != "seed" &&
           std::ranges::count(recipe::reading_options(), flag.name, &recipe::OptionInfo::name) == 0;
  });
  flags.insert(flags.begin(),
               {{"output", "FOLDER", "where to write train.tsv, valid.tsv and test.tsv", 'o'},
                {"valid", "X", "the share to validate on (default: 0.1)"},
                {"test", "X", "the share to test on (default: 0.1)"},
                header_flag});
  return flags;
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
