#include <algorithm>
#include <filesystem>
#include <set>

#include "core/error.hpp"
#include "input/relation_rules.hpp"
#include "pipeline/prepared.hpp"
#include "update/update.hpp"

namespace blendspace::updating {
namespace {

template <class Owner>
void require_unchanged(const recipe::Options<Owner>& options, const Owner& before, const Owner& now,
                       const std::string& model) {
  static const std::set<std::string> free_to_change{
      "output", "tol",      "iterations", "petsc",           "solver",    "seed",          "store",
      "weight", "ontology", "validation", "memory-per-rank", "symmetric", "type-relations"};
  for (const recipe::Option<Owner>& option : options) {
    if (free_to_change.contains(option.name) || option.get(before) == option.get(now)) continue;
    fail<UsageError>(
        "--{} {} is incompatible with {}, which was built with '{}'; leave it out, or run "
        "`blendspace build`",
        option.name, option.get(now), model, option.get(before));
  }
}

/// Refuses a change of the symmetric relations that could not equal a rebuild.
void require_symmetric_can_change(const recipe::Recipe& before, const recipe::Recipe& now,
                                  const UpdateJob& job) {
  const auto was_there = [&](const std::string& name) {
    return std::ranges::any_of(before.symmetric, [&](const std::string& relation) {
      return input::is_named_among({&name, 1}, relation);
    });
  };
  const auto stays = [&](const std::string& relation) {
    return input::is_named_among(now.symmetric, relation);
  };
  if (std::ranges::all_of(now.symmetric, was_there) && std::ranges::all_of(before.symmetric, stays))
    return;
  if (job.keeps_axes) fail<UsageError>("a new --symmetric turns the axes; leave out --keep-axes");
  if (pipeline::has_removals(before))
    fail<UsageError>(
        "--symmetric cannot change in {}, since it decided which mirrors its earlier removals "
        "took with them; run `blendspace build`",
        job.model);
}

/// For a source that the model has, --descriptions, --attributes and --same name files to add, and
/// the recipe keeps the ones that it was built with.
std::vector<recipe::Change> take_details(const UpdateJob& job, const recipe::Source& before,
                                         recipe::Reading& now) {
  std::vector<recipe::Change> steps;
  for (const auto& [format, member] :
       {std::pair(recipe::descriptions_format, &recipe::Reading::descriptions),
        {recipe::attributes_format, &recipe::Reading::attributes},
        {recipe::same_format, &recipe::Reading::same}}) {
    const auto values = job.settings.find(std::string(format));
    const auto is_for_it = [&](const std::string& value) {
      const std::string name = recipe::split_source_argument(value).first;
      return name.empty() || name == before.name;
    };
    if (values == job.settings.end() || std::ranges::none_of(values->second, is_for_it)) continue;
    const std::string value = std::exchange(now.*member, before.reading.*member);
    // The predicates that it was built with go on holding.
    if (value != before.reading.*member || std::filesystem::exists(value))
      steps.push_back(recipe::Change::of_details(value, format, now));
  }
  return steps;
}

}  // namespace

bool adds_details(const UpdateJob& job) {
  return job.settings.contains(std::string(recipe::descriptions_format)) ||
         job.settings.contains(std::string(recipe::attributes_format)) ||
         job.settings.contains(std::string(recipe::same_format));
}

bool names_source(const recipe::Recipe& stored, const std::string& removed) {
  return std::ranges::count(stored.sources, removed, &recipe::Source::name) > 0;
}

UpdatePlan plan_update(const recipe::Recipe& stored, const UpdateJob& job, bool may_only_solve) {
  if (job.added.empty() && job.removed.empty() && job.verdicts.empty() &&
      !job.settings.contains("weight") && !job.settings.contains("symmetric") &&
      !adds_details(job) && !may_only_solve)
    fail<UsageError>(
        "name a PATH to add, --verdicts, --same, --descriptions or --attributes, something to "
        "--remove, or a new "
        "--weight");
  if (!stored.bridges.empty() && stored.bridge_layout == recipe::BridgeLayout::transposed)
    fail<UsageError>("a model in the transposed layout cannot be updated; run `blendspace build`");
  recipe::Recipe base = stored;
  base.output = base.checkpoint = base.align_to = "";
  const auto is_removed = [&](const std::string& name) {
    return std::ranges::count(job.removed, name) > 0;
  };
  for (const recipe::Bridge& bridge : stored.bridges) {
    if (is_removed(bridge.from) || is_removed(bridge.to))
      fail<UsageError>(
          "the bridge {} keeps its sources' labels apart, so neither can be removed; run "
          "`blendspace build`",
          bridge.name());
  }
  std::erase_if(base.sources,
                [&](const recipe::Source& source) { return is_removed(source.name); });
  if (!base.sources.empty())
    base.source_defaults.reading.labels = base.sources.front().reading.labels;

  UpdatePlan plan{base, std::vector<recipe::Change>(base.sources.size())};
  recipe::Recipe& now = plan.recipe;
  std::vector<std::vector<std::string>> added_paths(base.sources.size());
  for (const std::string& argument : job.added) {
    auto [name, path] = recipe::split_source_argument(argument);
    if (name.empty() && base.sources.size() != 1)
      fail<UsageError>(
          "say which source {0} belongs to, as NAME={0}; `blendspace info` lists the names, and a "
          "new one adds a source",
          path);
    if (name.empty() || names_source(base, name)) {
      added_paths[name.empty() ? 0 : base.source_index(name)].push_back(path);
    } else {
      now.source_named(name).reading.paths.push_back(path);
    }
  }
  if (now.sources.empty()) fail<UsageError>("that would remove every source; keep one");
  recipe::apply(now, job.settings);
  plan.details.resize(base.sources.size());
  for (std::size_t s = 0; s < base.sources.size(); ++s)
    plan.details[s] = take_details(job, base.sources[s], now.sources[s].reading);
  require_unchanged(recipe::build_options(), base, now, job.model);
  require_symmetric_can_change(base, now, job);
  if (now.takes_labels() && !base.takes_labels())
    fail<UsageError>("{} has no labels to train on; run `blendspace build` with --ontology",
                     job.model);
  for (std::size_t s = 0; s < base.sources.size(); ++s) {
    // What describes files holds for this update's alone. The old ones keep what they were read by.
    recipe::Reading& reading = now.sources[s].reading;
    plan.additions[s].files = reading;
    plan.additions[s].files.paths = added_paths[s];
    const std::vector<std::string> skipped = reading.skipped;
    reading = recipe::Change{.files = base.sources[s].reading}.reading(reading);
    reading.skipped = skipped;
    require_unchanged(recipe::source_options(), base.sources[s], now.sources[s], job.model);
    const std::string& name = base.sources[s].name;
    if (now.is_bridged(name) != base.is_bridged(name))
      fail<UsageError>("a new bridge would rename the labels of source {}; run `blendspace build`",
                       name);
  }
  return plan;
}

}  // namespace blendspace::updating
