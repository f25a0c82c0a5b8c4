#include "pipeline/tune.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "blend/balance.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "evaluate/knowledge.hpp"
#include "input/pipes.hpp"
#include "pipeline/build.hpp"
#include "pipeline/defaults.hpp"
#include "pipeline/held_out.hpp"
#include "recipe/settings.hpp"
#include "store/scratch.hpp"

namespace blendspace::pipeline {
namespace {

class Tuner {
 public:
  Tuner(parallel::Comm comm, const recipe::Recipe& recipe, const TuningCriterion& criterion)
      : comm_(comm),
        criterion_(criterion),
        prepared_(assemble_sources(comm, recipe,
                                   load_sources(comm, recipe, read_given(comm, recipe), false))) {
    if (criterion.similarity.empty() && criterion.ratings.empty() &&
        criterion.translations.empty()) {
      held_out_ =
          recipe.collective.validation.empty()
              ? sample_assertions(
                    prepared_, criterion.target.empty() ? 0 : recipe.source_index(criterion.target))
              : read_validation(prepared_);
      withhold(prepared_, held_out_);
      log::note(fmt::format("held {} assertions out of every source",
                            with_commas(std::ssize(held_out_))));
    }
    derive_blocks(prepared_);
    prepared_.balance = balance_blocks(prepared_.blend, prepared_.recipe);
    prepared_.recipe.output = scratch_.emplace(comm, recipe.output).path();
    // The columns' vectors serve predictions alone.
    if (held_out_.empty() && criterion.ratings.empty() && recipe.bridges.empty())
      prepared_.recipe.store = recipe::Store::rows;
  }

  /// The most axes that the matrix can have.
  Index most_axes() const {
    return std::min(prepared_.description.rows, prepared_.description.columns);
  }

  /// Whether these settings beat the best so far, which they then become.
  bool tries(const std::vector<double>& weights, Index rank) {
    if (std::ranges::any_of(tuned.trials, [&](const Trial& trial) {
          return trial.weights == weights && trial.rank == rank;
        }))
      return false;
    prepared_.recipe.rank = rank;
    const std::vector<std::string> parts = prepared_.recipe.part_names();
    for (std::size_t p = 0; p < parts.size(); ++p)
      prepared_.recipe.weight_of(parts[p]) = weights[p];
    prepared_.apply_weights();
    finish_trial(prepared_);
    const Trial& trial = tuned.trials.emplace_back(Trial{weights, rank, score()});
    log::note(fmt::format("{}: {} {:.4f}",
                          weights.size() == 1
                              ? fmt::format("k = {}", rank)
                              : fmt::format("weights {:.3g}", fmt::join(weights, ", ")),
                          tuned.measure, trial.score));
    if (tuned.trials.size() > 1 && trial.score <= tuned.best.score) return false;
    tuned.best = trial;
    return true;
  }

  Tuned tuned;

 private:
  /// Each rank ranks its own share of the assertions. The shares go by relation, since a rank must
  /// hold the vectors of all features of a relation that it ranks.
  double reciprocal_ranks(query::Session& session) const {
    std::vector<evaluate::FoundTriple> all;
    all.reserve(held_out_.size());
    for (const auto& [start, relation, end] : held_out_) {
      all.push_back({session.lexicon.exact(start), session.lexicon.find_relation(relation),
                     session.lexicon.exact(end), 1});
    }
    std::ranges::stable_sort(all, {}, &evaluate::FoundTriple::relation);
    const auto share = parallel::Partition::even(comm_, std::ssize(all));
    const auto mine = std::span(all).subspan(share.begin(), share.size());
    double sum = 0;
    for (const auto& [of_start, of_end] :
         evaluate::rank_triples(session, mine, all, query::Basis::all).ranks)
      sum += 1 / of_start + 1 / of_end;
    return sum / (2 * static_cast<double>(all.size()));
  }

  Figures measure_on_file(query::Session& session) const {
    if (!criterion_.similarity.empty()) return evaluate::similarity(session, criterion_.similarity);
    if (!criterion_.ratings.empty())
      return evaluate::ratings(session, criterion_.ratings, query::Basis::all);
    return evaluate::translations(session, criterion_.translations);
  }

  double score() {
    double mine = 0;
    tuned.measure = !criterion_.similarity.empty() ? "spearman"
                    : !criterion_.ratings.empty()  ? "agreement"
                                                   : "mrr";
    comm_.agree([&] {
      if (held_out_.empty() && !comm_.is_root()) return;
      query::Session session(prepared_.recipe.output);
      if (!held_out_.empty()) {
        mine = reciprocal_ranks(session);
        return;
      }
      const Figures figures = measure_on_file(session);
      mine = figures.front().second;
      // Few axes represent few concepts, and must not win on the easy rows that this leaves them.
      if (prepared_.recipe.sources.size() == 1)
        mine *= std::ranges::find(figures, "coverage", &Figures::value_type::first)->second;
      for (const std::string& warning : session.warnings) {
        if (tuned.trials.empty()) log::warn(warning);
      }
    });
    return comm_.sum(mine);
  }

  parallel::Comm comm_;
  const TuningCriterion& criterion_;
  Prepared prepared_;
  std::vector<LabelledTriple> held_out_;
  std::optional<store::ScratchName> scratch_;
};

/// Each weight is its given value times a power of √2, so that a point is recognised again.
void choose_weights(Tuner& tuner, const recipe::Recipe& recipe) {
  constexpr int farthest = 8;
  std::vector<double> given;
  given.reserve(recipe.sources.size() + recipe.bridges.size());
  for (const recipe::Source& source : recipe.sources) given.push_back(source.weight);
  for (const recipe::Bridge& bridge : recipe.bridges) given.push_back(bridge.weight);
  tuner.tries(given, recipe.rank);
  std::vector<int> powers(given.size(), 0);
  // Moves one weight on by `step` powers for as long as that gains.
  const auto climb = [&](std::size_t part, int step) {
    for (; std::abs(powers[part] + step) <= farthest; powers[part] += step) {
      std::vector<double> weights = tuner.tuned.best.weights;
      weights[part] = given[part] * std::exp2((powers[part] + step) / 2.0);
      if (!tuner.tries(weights, recipe.rank)) return;
    }
  };
  for (const int stride : {2, 1}) {
    for (std::size_t part = 1; part < given.size(); ++part) {
      climb(part, -stride);
      climb(part, stride);
    }
  }
}

/// Tries the given k and all its halves, which together cost as much again, and then doubles it for
/// as long as that gains.
void choose_rank(Tuner& tuner, const recipe::Recipe& recipe) {
  constexpr Index fewest_axes = 2;
  constexpr Index most_doubled = 8;
  const std::vector weights{recipe.sources.front().weight};
  const Index given = std::min(recipe.rank, tuner.most_axes());
  tuner.tries(weights, given);
  for (Index rank = given / 2; rank >= fewest_axes; rank /= 2) tuner.tries(weights, rank);
  if (tuner.tuned.best.rank != given) return;
  for (Index rank = 2 * given;
       rank <= std::min(most_doubled * given, tuner.most_axes()) && tuner.tries(weights, rank);)
    rank *= 2;
}

}  // namespace

Tuned tune(parallel::Comm comm, const recipe::Recipe& recipe, const TuningCriterion& criterion) {
  const input::PipeScope pipes(comm.size());
  validate(recipe);
  check_method_options(recipe, true);
  if (recipe.method == recipe::Method::pca)
    fail<UsageError>("tune needs --method svd, cmf, lda or plsa");
  std::vector<std::string> inputs = recipe::input_paths(recipe);
  inputs.insert(inputs.end(), {criterion.similarity, criterion.ratings, criterion.translations});
  // The comparison of topic counts is worth having without a recipe.
  if (!recipe.output.empty() || !recipe.has_topics())
    check_output(comm, recipe.output, inputs, true);
  if (recipe.has_topics()) return compare_topic_counts(comm, recipe, criterion.ranks);
  if (!criterion.ranks.empty() && recipe.sources.size() > 1)
    fail<UsageError>("with several sources tune chooses their weights; give one -k");
  Tuner tuner(comm, recipe, criterion);
  if (!criterion.ranks.empty()) {
    for (const Index rank : criterion.ranks)
      tuner.tries({recipe.sources.front().weight}, std::min(rank, tuner.most_axes()));
  } else if (recipe.sources.size() == 1) {
    choose_rank(tuner, recipe);
  } else {
    choose_weights(tuner, recipe);
  }
  return tuner.tuned;
}

}  // namespace blendspace::pipeline
