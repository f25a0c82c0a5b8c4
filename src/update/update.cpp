#include "update/update.hpp"

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/log.hpp"
#include "ingest/ingest.hpp"
#include "ingest/verdicts.hpp"
#include "input/pipes.hpp"
#include "model/older/gaps.hpp"
#include "pipeline/build.hpp"
#include "pipeline/defaults.hpp"
#include "pipeline/learn.hpp"
#include "pipeline/row_index.hpp"
#include "store/scratch.hpp"
#include "update/editor.hpp"
#include "update/kept_axes.hpp"
#include "update/stored_sources.hpp"

namespace blendspace::updating {
namespace {

/// A recipe names files, and so cannot bring back what has been written over or piped in.
void warn_if_recipe_cannot_rebuild(const recipe::Recipe& recipe,
                                   const std::vector<ingest::Records>& given,
                                   const model::Description& before) {
  for (std::size_t s = 0; s < given.size(); ++s) {
    std::map<std::string, std::string> hashes;
    for (const auto* shards : {&given[s].account.shards, &given[s].account.removals}) {
      for (const model::Shard& shard : *shards) {
        if (hashes.try_emplace(shard.path, shard.hash).first->second == shard.hash) continue;
        return log::warn(
            fmt::format("{} has held other records for source {} before, so the recipe cannot "
                        "build this model again; "
                        "give each update's file a name of its own",
                        shard.path, recipe.sources[s].name));
      }
    }
  }
  model::older::warn_if_recipe_lacks_removals(before);
}

void describe_change(const model::Description& before, Index changed, model::Description& now) {
  double records = 0;
  for (const model::SourceSummary& source : now.sources)
    records += static_cast<double>(source.account.used);
  const double share =
      static_cast<double>(changed) / std::max(1.0, records) + before.figure("changed_share");
  now.figures["changed_share"] = share;
  // An update that solves equals a rebuild. Only one that keeps the axes can make one due.
  now.figures["rebuild_due"] = 0;
  now.updates = before.updates + 1;
  now.lacks_history = before.lacks_history;
  log::note(fmt::format("{:.1f}% of the records have changed since the last build", 100 * share));
}

input::Review review_in(parallel::Comm comm, const std::string& path) {
  input::Review review;
  comm.agree([&] { review = input::read_verdicts(path); });
  if (review.marked.empty())
    fail("no row of {} has a mark; mark some 1 for true, or 0 for false", path);
  const Index accepted = std::ranges::count_if(review.marked, &input::Review::Row::is_true);
  log::note(
      fmt::format("verdicts: {} accepted, {} rejected, and {} blank or unsure, which are left",
                  with_commas(accepted), with_commas(std::ssize(review.marked) - accepted),
                  with_commas(review.unmarked)));
  return review;
}

/// The factors of the earlier model are the start, where the method can use them.
std::optional<graph::Arrays> factor_again(pipeline::Prepared& prepared, pipeline::Phases& phases,
                                          const UpdateJob& job, const store::Reader& model,
                                          Index changed, const std::string& temporary_path) {
  parallel::Checkpoints none;
  pipeline::Finishing finishing{.checkpoints = none, .temporary_path = temporary_path};
  if (methods::method_for(prepared.recipe.method).takes_counts)
    return finish(prepared, phases, finishing);
  const pipeline::Earlier earlier = load_earlier(prepared, job.model);
  finishing.earlier = &earlier;
  if (job.keeps_axes) {
    const methods::OldSpace old = compare_with_old(prepared, model, earlier);
    phases.end("compare");
    finishing.place = [&](const methods::Job& factoring) {
      return place_on_kept_axes(factoring, old, earlier);
    };
    return finish(prepared, phases, finishing);
  }
  // Brand's update adds two directions for each record, and has room for 48.
  constexpr Index few_records = 24;
  const bool is_raw = prepared.blend.blocks.size() == 1 &&
                      prepared.recipe.sources.front().normalize == recipe::Normalize::none;
  finishing.warm = true;
  finishing.changed_little = is_raw && changed <= few_records;
  return finish(prepared, phases, finishing);
}

}  // namespace

void update(parallel::Comm comm, const UpdateJob& job) {
  const input::PipeScope pipes(comm.size());
  pipeline::Phases phases(comm);
  const StoredSources stored(comm, job.model);
  UpdatePlan plan = plan_update(
      stored.recipe, job, stored.description.solver == methods::placed_solver && !job.keeps_axes);
  pipeline::validate(plan.recipe);
  if (job.keeps_axes) require_axes_can_stay(stored.recipe, plan.recipe);
  const std::string verdicts = recipe::split_source_argument(job.verdicts).second;
  std::vector<std::string> inputs{job.model, verdicts};
  for (const auto* arguments : {&job.added, &job.removed}) {
    for (const std::string& argument : *arguments)
      inputs.push_back(recipe::split_source_argument(argument).second);
  }
  for (const recipe::Change& addition : plan.additions)
    inputs.insert(inputs.end(), {addition.files.vocabulary, addition.files.row_labels,
                                 addition.files.column_labels});
  for (const std::vector<recipe::Change>& steps : plan.details) {
    for (const recipe::Change& step : steps) inputs.push_back(step.files.paths.front());
  }
  for (const recipe::Recipe* recipe : {&stored.recipe, &std::as_const(plan.recipe)})
    std::ranges::copy(recipe::input_paths(*recipe), std::back_inserter(inputs));
  pipeline::check_output(comm, plan.recipe.output, inputs);
  if (!job.removed.empty() && stored.reader().has(std::string(ingest::frames_group)))
    log::warn(
        "the model keeps the tables that it was given from memory, such as a bridge, and they may "
        "name what is removed; build it again without those rows, or hand on a slim copy");

  const input::Review review = verdicts.empty() ? input::Review() : review_in(comm, verdicts);
  EditedRecords edited = edit_records(comm, stored, std::move(plan), job);
  warn_if_recipe_cannot_rebuild(edited.recipe, edited.given, stored.description);
  pipeline::Prepared prepared = (job.keeps_axes ? pipeline::prepare_blocks : pipeline::prepare)(
      comm, edited.recipe, std::move(edited.given), phases);
  if (job.keeps_axes) keep_weights(stored.description, prepared);
  describe_change(stored.description, edited.changed, prepared.description);
  if (!verdicts.empty())
    prepared.description.figures.insert(
        {{"verdicts", review.marked.size()}, {"verdicts_unmarked", review.unmarked}});

  if (!prepared.recipe.learning.learn) {
    return pipeline::with_index_if_wanted(comm, prepared.recipe, [&](const std::string& path) {
      factor_again(prepared, phases, job, stored.reader(), edited.changed, path);
    });
  }
  const store::ScratchName unlearned(comm, prepared.recipe.output);
  auto built =
      factor_again(prepared, phases, job, stored.reader(), edited.changed, unlearned.path());
  const recipe::Recipe resolved = prepared.recipe;
  prepared = {.blend = {comm}};
  pipeline::carry_learning_over(comm, unlearned.path(), std::move(built), job.model, resolved,
                                review);
}

void learn_with_symmetric(parallel::Comm comm, const std::string& model,
                          recipe::Settings settings) {
  const auto given = settings.extract("symmetric");
  if (!given) return pipeline::learn(comm, model, settings);
  const std::string output = settings.contains("output") ? settings.at("output").back() : "";
  pipeline::check_output(comm, output, {model});
  log::note("--symmetric changes the matrix, so the model is updated first");
  const store::ScratchName mirrored(comm, output);
  update(comm, {.model = model,
                .settings = {{"symmetric", given.mapped()}, {"output", {mirrored.path()}}}});
  pipeline::learn(comm, mirrored.path(), settings);
}

}  // namespace blendspace::updating
