#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "api/building/options.hpp"
#include "api/building/ranks.hpp"
#include "blendspace/mpi.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/output_file.hpp"
#include "core/strings.hpp"
#include "pipeline/build.hpp"
#include "pipeline/dry_run.hpp"
#include "pipeline/split.hpp"
#include "pipeline/sweep.hpp"
#include "pipeline/tune.hpp"
#include "report/report.hpp"
#include "update/update.hpp"

namespace blendspace {
namespace {

using api::Task;

using api::on_all_ranks;

/// The last that was given.
std::string value_of(const recipe::Settings& settings, const std::string& name,
                     const std::string& otherwise = "") {
  return settings.contains(name) ? settings.at(name).back() : otherwise;
}

double number_of(const recipe::Settings& settings, const std::string& name, double otherwise) {
  return settings.contains(name)
             ? recipe::detail::parse_real(name, value_of(settings, name), recipe::Range::any)
             : otherwise;
}

/// Evenly spaced on a logarithmic scale, or on a plain one where they start at 0.
std::vector<double> swept_weights(const recipe::Settings& settings) {
  constexpr Index most_points = 10'000;
  const double from = number_of(settings, "from", 0.25);
  const double to = number_of(settings, "to", 4);
  const Index points = recipe::detail::parse_count("points", value_of(settings, "points", "20"), 1);
  if (from < 0 || to < from || points > most_points)
    fail<UsageError>("a sweep needs 0 <= --from <= --to, and at most {} --points", most_points);
  std::vector<double> weights;
  for (Index i = 0; i < points; ++i) {
    const double step =
        static_cast<double>(i) / static_cast<double>(std::max<Index>(1, points - 1));
    weights.push_back(from > 0 ? from * std::pow(to / from, step) : to * step);
  }
  return weights;
}

/// The values of `-k 10,20,40`, of which the largest stays in the settings. None for a single one.
std::vector<Index> take_listed_ranks(recipe::Settings& settings) {
  const std::string listed = value_of(settings, "rank");
  if (listed.find(',') == std::string::npos) return {};
  std::set<Index> ranks;
  for (const std::string& word : blendspace::split(listed, ',')) {
    const Index rank = parse_integer(trimmed(word)).value_or(0);
    if (rank < 1)
      fail<UsageError>("-k takes whole numbers from 1 between commas, such as 10,20,40, not '{}'",
                       listed);
    ranks.insert(rank);
  }
  settings["rank"] = {std::to_string(*ranks.rbegin())};
  return {ranks.begin(), ranks.end()};
}

std::vector<Index> usual_topic_counts(bool is_given, Index given) {
  constexpr Index usual = 30;
  const Index middle = is_given ? given : usual;
  if (middle == 1) return {1, 2};
  return {middle / 2, middle, 2 * middle};
}

void write_tuned(recipe::Recipe recipe, const Tuned& tuned) {
  for (std::size_t p = 0; p < tuned.parts.size(); ++p)
    recipe.weight_of(tuned.parts[p]) = tuned.best.weights[p];
  recipe.rank = tuned.best.rank;
  const std::string path = std::exchange(recipe.output, "");
  write_whole_file(path, to_toml(with_absolute_paths(recipe)));
  log::note(fmt::format("{} went from {:.4f} to {:.4f}; wrote {}", tuned.measure,
                        tuned.trials.front().score, tuned.best.score, path));
}

}  // namespace

void build(const std::vector<std::string>& sources, const BuildOptions& options) {
  build(MPI_COMM_WORLD, sources, options);
}

void learn(const std::string& model, const BuildOptions& options) {
  learn(MPI_COMM_WORLD, model, options);
}

std::string build(MPI_Comm comm, const std::vector<std::string>& sources,
                  const BuildOptions& options) {
  const recipe::Recipe recipe = recipe::make_recipe(sources, settings_of(Task::build, options));
  on_all_ranks(comm, [&](parallel::Comm ranks) { pipeline::build(ranks, recipe); });
  return recipe.output;
}

BuildEstimate estimate_build(const std::vector<std::string>& sources, const BuildOptions& options,
                             int ranks) {
  if (ranks < 1) fail<UsageError>("ranks must be at least 1");
  return pipeline::dry_run(recipe::make_recipe(sources, settings_of(Task::build, options)), ranks);
}

void learn(MPI_Comm comm, const std::string& model, const BuildOptions& options) {
  const recipe::Settings settings = settings_of(Task::learn, options);
  on_all_ranks(
      comm, [&](parallel::Comm ranks) { updating::learn_with_symmetric(ranks, model, settings); });
}

void update(MPI_Comm comm, const std::string& model, const std::vector<std::string>& added,
            const BuildOptions& options) {
  updating::Request change{.model = model,
                           .added = added,
                           .settings = settings_of(Task::update, options, {"remove", "keep-axes"})};
  if (const std::string keeps = value_of(change.settings, "keep-axes", "false");
      keeps.empty() || recipe::detail::parse_flag("keep-axes", keeps))
    change.keeps_axes = true;
  if (change.settings.contains("remove")) change.removed = change.settings.at("remove");
  on_all_ranks(comm, [&](parallel::Comm ranks) { updating::update(ranks, change); });
}

Tuned tune(MPI_Comm comm, const std::vector<std::string>& sources, const BuildOptions& options) {
  const std::vector<std::string> yardsticks{"similarity", "ratings", "translations", "validation",
                                            "target"};
  recipe::Settings settings = settings_of(Task::tune, options, yardsticks);
  std::vector<Index> compared = take_listed_ranks(settings);
  recipe::Recipe recipe = recipe::make_recipe(sources, settings);
  if (recipe.has_topics() && compared.empty())
    compared = usual_topic_counts(settings.contains("rank") || !recipe.file.empty(), recipe.rank);
  const auto given = std::ranges::count_if(
      yardsticks, [&](const std::string& name) { return settings.contains(name); });
  if (given > 0 && recipe.has_topics())
    fail<UsageError>(
        "topics are judged on a tenth of their own documents; leave out the file or target to "
        "judge on");
  if (given > 1)
    fail<UsageError>(
        "give one of --similarity, --ratings, --translations, --validation and --target");
  // A recipe's own output is its model, which the tuned recipe must not replace.
  recipe.output = value_of(settings, "output");

  return on_all_ranks(comm, [&](parallel::Comm ranks) {
    Tuned tuned = pipeline::tune(
        ranks, recipe,
        {value_of(settings, "similarity"), value_of(settings, "ratings"),
         value_of(settings, "translations"), value_of(settings, "target"), compared});
    tuned.parts = recipe.part_names();
    ranks.agree([&] {
      if (ranks.is_root() && !recipe.output.empty()) write_tuned(recipe, tuned);
    });
    return tuned;
  });
}

Sweep sweep(MPI_Comm comm, const std::vector<std::string>& sources, const BuildOptions& options) {
  constexpr Index usual_values = 8;
  const recipe::Settings settings =
      settings_of(Task::sweep, options, {"vary", "from", "to", "points"});
  recipe::Recipe recipe = recipe::make_recipe(sources, settings);
  // A recipe's own rank and output are meant for its model.
  if (!settings.contains("rank")) recipe.rank = usual_values;
  const bool draws = settings.contains("output");
  const std::string varied =
      value_of(settings, "vary", recipe.sources.empty() ? "" : recipe.sources.back().name);

  return on_all_ranks(comm, [&](parallel::Comm ranks) {
    if (draws) pipeline::check_output(ranks, recipe.output, recipe::input_paths(recipe), true);
    Sweep found = pipeline::sweep(ranks, recipe, varied, swept_weights(settings));
    ranks.agree([&] {
      if (draws && ranks.is_root()) report::write_sweep_page(found, recipe.output);
    });
    return found;
  });
}

SplitCounts split(MPI_Comm comm, const std::vector<std::string>& sources,
                  const BuildOptions& options) {
  constexpr double usual_share = 0.1;
  const recipe::Settings settings = settings_of(Task::split, options, {"valid", "test"});
  const recipe::Recipe recipe = recipe::make_recipe(sources, settings);
  return on_all_ranks(comm, [&](parallel::Comm ranks) {
    return pipeline::split(ranks, recipe, number_of(settings, "valid", usual_share),
                           number_of(settings, "test", usual_share));
  });
}

}  // namespace blendspace
