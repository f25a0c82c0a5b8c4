#include <algorithm>
#include <array>
#include <set>

#include "commands/building/building.hpp"
#include "core/log.hpp"
#include "core/output_file.hpp"
#include "core/strings.hpp"
#include "pipeline/tune.hpp"

namespace blendspace {
namespace commands {
namespace {

/// The values of `-k 10,20,40`, of which the largest stays in the settings. None for a single one.
std::vector<Index> take_listed_ranks(const std::string& listed, recipe::Settings& settings) {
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

Tuned tune_on(MPI_Comm comm, const Request& request) {
  constexpr std::array yardsticks{"similarity", "ratings", "translations", "validation", "target"};
  recipe::Settings settings = settings_of(request);
  std::vector<Index> compared = take_listed_ranks(request.text("rank"), settings);
  recipe::Recipe recipe = recipe::make_recipe(request.words, settings);
  if (recipe.has_topics() && compared.empty())
    compared = usual_topic_counts(request.has("rank") || !recipe.file.empty(), recipe.rank);
  const auto given =
      std::ranges::count_if(yardsticks, [&](const std::string& name) { return request.has(name); });
  if (given > 0 && recipe.has_topics())
    fail<UsageError>(
        "topics are judged on a tenth of their own documents; leave out the file or target to "
        "judge on");
  if (given > 1)
    fail<UsageError>(
        "give one of --similarity, --ratings, --translations, --validation and --target");
  // A recipe's own output is its model, which the tuned recipe must not replace.
  recipe.output = request.text("output");

  return on_all_ranks(comm, [&](parallel::Comm ranks) {
    Tuned tuned = pipeline::tune(ranks, recipe,
                                 {request.text("similarity"), request.text("ratings"),
                                  request.text("translations"), request.text("target"), compared});
    tuned.parts = recipe.part_names();
    ranks.agree([&] {
      if (ranks.is_root() && !recipe.output.empty()) write_tuned(recipe, tuned);
    });
    return tuned;
  });
}

/// A row for each number of topics, or else for each source's weight.
std::vector<Value> tuned_table(const Tuned& tuned) {
  std::vector<Value> rows;
  if (tuned.best.perplexity) {
    for (const Trial& trial : tuned.trials)
      rows.push_back({{"rank", trial.rank},
                      {"coherence", trial.score},
                      {"perplexity", trial.perplexity.value_or(0)},
                      {"best", trial.rank == tuned.best.rank}});
    return rows;
  }
  for (std::size_t p = 0; p < tuned.parts.size(); ++p)
    rows.push_back({{"name", tuned.parts[p]}, {"weight", tuned.best.weights[p]}});
  if (rows.size() == 1) rows[0]["rank"] = tuned.best.rank;
  return rows;
}

Value tuned_record(const Tuned& tuned) {
  const auto described = [&](const Trial& trial) {
    Value row{{"score", trial.score}, {"rank", trial.rank}};
    if (trial.perplexity)
      row.update({{"coherence", trial.score}, {"perplexity", *trial.perplexity}});
    for (std::size_t p = 0; p < tuned.parts.size(); ++p)
      row["weights"][tuned.parts[p]] = trial.weights[p];
    return row;
  };
  Value record = described(tuned.best);
  record["measure"] = tuned.measure;
  for (const Trial& trial : tuned.trials) record["trials"].push_back(described(trial));
  return record;
}

void run_tune(const Request& request, Reply& reply) {
  const Tuned tuned = tune_on(comm_of(request), request);
  reply.record = tuned_record(tuned);
  reply.set_table(tuned_table(tuned));
}

}  // namespace

Command tune_command() {
  return with_recipe(
      {.name = "tune",
       .usage = "[NAME=]PATH... -o RECIPE",
       .summary =
           "Choose sources' weights, or k for a single source, on held-out data.\n"
           "It writes a recipe. Without a file to judge on, assertions of the target source are "
           "held out of all sources. With --method lda or plsa it compares numbers of topics, "
           "by coherence and by perplexity on a tenth of the documents, and -o may be left out.",
       .examples = {"mpirun -n 2 blendspace tune cn=conceptnet/ wn=wordnet/ -o tuned.toml",
                    "blendspace tune --recipe blend.toml --similarity pairs.tsv -o tuned.toml",
                    "blendspace tune news.jsonl --method lda -k 10,20,40"},
       .arguments = {arg::file("output", "the recipe to write"),
                     arg::text("rank", "N,N,...",
                               "the number of axes or topics; several are compared"),
                     arg::text("target", "NAME",
                               "the source whose assertions are held out (default: the first)"),
                     arg::file("similarity", "judge on these word-pair ratings"),
                     arg::file("ratings", "judge on these rated assertions"),
                     arg::file("translations", "judge on these pairs across the first bridge")},
       .run = run_tune},
      shared_keys_but({"store", "ontology", "depth", "train"}));
}

}  // namespace commands

Tuned tune(MPI_Comm comm, const std::vector<std::string>& sources, const BuildOptions& options) {
  return commands::tune_on(comm, commands::request_of("tune", sources, options));
}

}  // namespace blendspace
