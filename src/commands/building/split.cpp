#include <algorithm>

#include "commands/building/building.hpp"
#include "pipeline/split.hpp"

namespace blendspace {
namespace commands {
namespace {

SplitCounts split_on(MPI_Comm comm, const Request& request) {
  const recipe::Recipe recipe = recipe_of(request);
  return on_all_ranks(comm, [&](parallel::Comm ranks) {
    return pipeline::split(ranks, recipe, request.real("valid").value(),
                           request.real("test").value(), request.has("cold"));
  });
}

void run_split(const Request& request, Reply& reply) {
  const SplitCounts counts = split_on(comm_of(request), request);
  reply.record = {{"train", counts.train},
                  {"valid", counts.valid},
                  {"test", counts.test},
                  {"kept_back", counts.kept_back}};
  if (request.has("cold")) reply.record["given"] = counts.given;
  reply.headings = {"part", "assertions"};
  for (const auto& count : reply.record.items())
    reply.rows.push_back({{"part", count.key()}, {"assertions", count.value()}});
}

bool serves_split(const std::string& key) {
  return key == "seed" ||
         std::ranges::count(recipe::reading_options(), key, &recipe::OptionInfo::name) > 0;
}

}  // namespace

Command split_command() {
  constexpr double usual_share = 0.1;
  return with_recipe(
      {.name = "split",
       .usage = "[NAME=]PATH... -o FOLDER",
       .summary =
           "Split assertions into parts to train, validate and test on.\n"
           "All assertions between two concepts go to one part, so none can be read off its "
           "mirror. "
           "Denials stay in training, and so does whatever a concept needs to be known there.",
       .examples = {"blendspace split knowledge.tsv -o parts/",
                    "blendspace split shards/ --valid 0.02 --test 0.02 --seed 7 -o parts/",
                    "blendspace split knowledge.tsv --cold -o cold/"},
       .arguments = {arg::file("output", "where to write train.tsv, valid.tsv and test.tsv",
                               "FOLDER"),
                     arg::real("valid", "the share to validate on", usual_share),
                     arg::real("test", "the share to test on", usual_share),
                     arg::flag("cold",
                               "hold out those shares of the concepts, whole; half of what is said "
                               "of them goes to given.tsv")},
       .run = run_split},
      serves_split);
}

}  // namespace commands

SplitCounts split(MPI_Comm comm, const std::vector<std::string>& sources,
                  const BuildOptions& options) {
  return commands::split_on(comm, commands::request_of("split", sources, options));
}

}  // namespace blendspace
