#include "learning/learner.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "ann/inverted_file.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "indexing/indexing.hpp"
#include "learning/assertions.hpp"
#include "learning/factors/around.hpp"
#include "learning/mining/mining.hpp"
#include "learning/ranking/loss.hpp"
#include "model/array.hpp"
#include "model/schema.hpp"

namespace blendspace::learning {

namespace {

namespace schema = model::schema::learned;

/// Renumbers a ranker's biases for relations. A new relation has none.
predict::Ranker for_relations(predict::Ranker ranker, std::span<const Index> earlier_numbers) {
  const predict::Ranker::Layout at = ranker.layout();
  const std::vector<float> earlier = ranker.weights;
  ranker.weights.resize(at.relation_biases);
  ranker.weights.resize(at.bias_of(earlier_numbers.size()), 0.0F);
  for (Relation r = 0; r < earlier_numbers.size(); ++r) {
    if (earlier_numbers[r] >= 0)
      std::copy_n(&earlier[at.bias_of(earlier_numbers[r])], predict::Ranker::first_width,
                  &ranker.weights[at.bias_of(r)]);
  }
  return ranker;
}

predict::Quality for_relations(const predict::Quality& earlier,
                               std::span<const Index> earlier_numbers) {
  predict::Quality quality{.reliability = earlier.reliability};
  for (const Index r : earlier_numbers)
    quality.relations.push_back(r >= 0 && r < std::ssize(earlier.relations)
                                    ? earlier.relations[r]
                                    : predict::Quality::OfRelation());
  return quality;
}

/// The sources in the order of their bits in a learned model's graph, which after an update may not
/// be that of its recipe. None for any other model.
std::vector<std::string> stored_channels(const model::File& file) {
  std::vector<std::string> names;
  if (!file.has(schema::channel_names)) return names;
  const model::Strings stored(file, schema::channel_names);
  for (Index i = 0; i < stored.size(); ++i) names.emplace_back(stored[i]);
  return names;
}

void renumber_sources(std::span<const std::string> from, std::span<const std::string> to,
                      WeightedTriples& assertions) {
  std::array<graph::SourceBits, 1U << graph::source_channels> renumbered{};
  for (std::size_t bits = 0; bits < renumbered.size(); ++bits) {
    for (std::size_t s = 0; s < std::min(from.size(), graph::source_channels); ++s) {
      if ((bits & graph::bit_of_source(s)) != 0)
        renumbered[bits] |= graph::bit_of_source(std::ranges::find(to, from[s]) - to.begin());
    }
  }
  for (WeightedTriple& assertion : assertions) assertion.sources = renumbered[assertion.sources];
}

}  // namespace

Learner::Learner(const Base& base, std::optional<graph::Arrays> built,
                 parallel::Checkpoints& checkpoints, EndPhase end_phase)
    : base_(base),
      checkpoints_(checkpoints),
      end_phase_(std::move(end_phase)),
      pause_([this] {
        checkpoints_.offer(schedule_.pass, [this](parallel::ArraySink& sink) { save_state(sink); });
      }),
      built_(std::move(built)) {}

void Learner::take_assertions() {
  if (built_) {
    const Index offset = built_->first_concept;
    const graph::Graph stretch(std::exchange(built_, std::nullopt).value().into_datasets(),
                               base_.codes());
    assertions_ = assertions_in(base_, stretch, 0, stretch.concepts(), offset);
  } else {
    assertions_ =
        assertions_in(base_, *base_.session.graph, base_.owners.begin(), base_.owners.end(), 0);
  }
  std::vector<std::string> in_graph;
  base_.comm.agree([&] { in_graph = stored_channels(base_.file.file()); });
  const bool is_stored = !in_graph.empty();
  for (const recipe::Source& source : base_.recipe.sources) {
    if (!is_stored) in_graph.push_back(source.name);
    if (std::ranges::count(channels_, source.name) == 0) channels_.push_back(source.name);
  }
  if (in_graph != channels_) renumber_sources(in_graph, channels_, assertions_);
  add_derived_links(base_, assertions_);
}

void Learner::lay_out_graph() {
  graph_file_ = std::make_unique<store::Scratch>(
      base_.comm, base_.recipe.output,
      [&](parallel::ArraySink& sink) { save_graph(sink, base_, assertions_); });
  base_.comm.agree([&] {
    graph_ = std::make_unique<graph::Graph>(graph_file_->reader().file(), base_.codes());
  });
  end_phase_("graph");
}

void Learner::use_own_axes() {
  if (base_.recipe.method == recipe::Method::svd)
    base_.comm.agree([&] { axes_.emplace(base_.file.file()); });
  axes_file_.reset();
}

/// The model's own axes were found with the held-out assertions, and even in noise they would point
/// those out. So the blend is factored again without them.
void Learner::use_axes_without(const HeldOut& held_out, const BlendWithout& blend_without) {
  if (base_.recipe.method != recipe::Method::svd) return;
  std::vector<Triple> triples;
  std::ranges::merge(held_out.asserted(), held_out.denied(), std::back_inserter(triples));
  blend_without(triples, axes_file_.emplace(base_.comm, base_.recipe.output).path());
  base_.comm.agree([&] { axes_.emplace(model::File(axes_file_.value().path())); });
  if (axes_.value().rows() != base_.owners.total()) {
    log::note(
        "pruning left some concept only held-out assertions, so the blend is not used as evidence");
    axes_.reset();
  }
  end_phase_("blend");
}

void Learner::train_factors(Index passes) {
  factors_.value().fit_to(base_, *graph_);
  FactorTrainer& trainer =
      trainer_.emplace(Training::of(base_, *graph_, assertions_), factors_.value());
  const Stopwatch watch;
  const Index first_pass = schedule_.pass;
  while (schedule_.pass < passes) {
    make_pass(trainer, schedule_, schedule_.pass, passes, pause_);
    log::note(fmt::format("factors, pass {}: {} to go", schedule_.pass, passes - schedule_.pass));
    pause_();
  }
  if (schedule_.pass > first_pass) {
    speed_ = {base_.comm.sum<double>(assertions_.size()) *
                  static_cast<double>(schedule_.pass - first_pass) / watch.seconds(),
              trainer.operations() / watch.seconds()};
    log::note(fmt::format("factors: {} assertions a second, at {:.0f} GFLOP/s a rank",
                          with_commas(std::llround(speed_.assertions)),
                          speed_.operations / base_.comm.size() / 1e9));
  }
  trainer_.reset();
  end_phase_("factors");
}

void Learner::close_training(double rate) {
  factors_.value().fit_to(base_, *graph_);
  trainer_.emplace(Training::of(base_, *graph_, assertions_), factors_.value());
  const Index all = std::max(schedule_.closing_passes,
                             closing_passes_for(base_.comm.sum<double>(assertions_.size())));
  for (; schedule_.closing_passes > 0; --schedule_.closing_passes)
    make_pass(trainer_.value(), schedule_, all - schedule_.closing_passes, all, pause_, rate);
  trainer_.reset();
  end_phase_("factors");
}

void Learner::lay_out_factors() {
  const FactorState& state = factors_.value();
  factor_file_.reset();
  factor_file_ = std::make_unique<store::Scratch>(
      base_.comm, base_.recipe.output, [&](parallel::ArraySink& sink) {
        state.save(sink);
        save_exceptions(sink, base_, assertions_);
        if (!ann::is_worth_indexing(base_.owners.total(), static_cast<Index>(state.width))) return;
        indexing::write_inverted_file(
            sink, schema::nearest, base_.owners, state.width, base_.seed(),
            [&](Index owned, std::span<float> vector) {
              std::copy_n(&state.concepts[(owned - base_.owners.begin()) * state.width],
                          state.width, vector.begin());
            });
      });
  end_phase_("index");
}

std::unique_ptr<store::Scratch> Learner::mine_rules(const GraphChange* change) {
  const Mining mining{base_, *graph_, change, pause_};
  auto file = std::make_unique<store::Scratch>(
      base_.comm, base_.recipe.output, [&](parallel::ArraySink& sink) {
        for (const auto mine : {mine_paths, mine_constants, mine_analogues, mine_profiles})
          mine(sink, mining);
      });
  end_phase_("rules");
  return file;
}

void Learner::index_details() {
  if (!details_.emplace(base_).is_empty()) end_phase_("details");
}

void Learner::mine_details() {
  if (details_.value().is_empty()) return;
  details_.value().mine({base_, *graph_, nullptr, pause_});
  end_phase_("details");
}

void Learner::with_knowledge(const std::function<void(const predict::Knowledge&)>& work) {
  std::optional<predict::Embeddings> factors;
  std::optional<predict::Rules> mined;
  base_.comm.agree([&] {
    factors.emplace(factor_file_->reader().file());
    mined.emplace(rules().file());
  });
  work(base_.knowledge(*graph_, mined.value(), factors.value(), details_.value().details(),
                       axes_ ? &*axes_ : nullptr));
}

void Learner::fit_rankers(const HeldOut& held_out) {
  with_knowledge([&](const predict::Knowledge& known) {
    std::vector<Example> examples = make_examples(base_, known, held_out, pause_);
    end_phase_("evidence");
    const auto fit_without = [&](std::optional<int> fold) {
      predict::Rankers rankers{fit_ranker(base_, examples, predict::Basis::all, fold, pause_)};
      rankers.graph_ranker =
          fit_ranker(base_, examples, predict::Basis::graph, fold, pause_, &rankers.full_ranker);
      return rankers;
    };
    std::vector<predict::Rankers> of_folds(held_out.checked_folds());
    for (int fold = 0; fold < held_out.checked_folds(); ++fold) of_folds[fold] = fit_without(fold);
    rankers_ = held_out.is_cross_validated() ? fit_without({}) : of_folds.front();
    examples = {};
    end_phase_("ranker");
    const auto checked = check(base_, known, held_out, of_folds, pause_);
    quality_ = {checked.front().relations};
    for (const Checked& of_basis : checked) {
      held_out_mrrs_.push_back(of_basis.mrr);
      held_out_scores_.push_back(of_basis.scores);
    }
  });
  const Estimate& all = held_out_mrrs_.front();
  log::note(fmt::format(
      "held-out MRR: {:.3f} ({:.3f} to {:.3f}) with all evidence, {:.3f} with the factors, {:.3f} "
      "with the graph",
      all.mean, all.low, all.high, held_out_mrrs_[1].mean, held_out_mrrs_[2].mean));
  end_phase_("checks");
}

void Learner::estimate_confidence(const HeldOut& held_out, Index withheld) {
  const Index asserted = std::ranges::count_if(assertions_, [&](const WeightedTriple& each) {
    return each.triple.relation < base_.codes().stated && held_out.covers(each.triple.relation);
  });
  const Completeness& completeness = completeness_.emplace(
      held_out_scores_.front(),
      BaseCounts{base_.comm.sum<double>(asserted), static_cast<double>(held_out.drawn()),
                 static_cast<double>(held_out.drawn() - withheld)},
      base_.recipe.learning.completeness);
  if (!base_.recipe.learning.judged.empty()) return;
  quality_.reliability = completeness.reliability(held_out_scores_.front());

  // More assertions and another ranker move the scores, and the curves must move with them.
  std::vector<ScoreHistogram> final_scores = held_out_scores_;
  if (withheld > 0 || held_out.is_cross_validated()) {
    with_knowledge([&](const predict::Knowledge& known) {
      std::ranges::move(survey(base_, known, held_out, rankers_, pause_), final_scores.begin());
    });
  }
  for (std::size_t b = 0; b < predict::bases.size(); ++b) {
    const ScoreHistogram& scores = held_out_scores_[b];
    rankers_.curves[b] = completeness.curve(scores, completeness.shift(scores, final_scores[b]));
    rankers_.calibrations[b] = nearest_logistic(base_.comm, rankers_.curves[b], final_scores[b]);
  }
  end_phase_("checks");
}

void Learner::take_in(const WeightedTriples& withheld) {
  const auto middle = assertions_.insert(assertions_.end(), withheld.begin(), withheld.end());
  std::ranges::inplace_merge(assertions_, middle, {}, &WeightedTriple::triple);
  const std::unique_ptr<graph::Graph> earlier_graph = std::move(graph_);
  const std::unique_ptr<store::Scratch> earlier_file = std::move(graph_file_);
  lay_out_graph();
  close_training(closing_rate_for(base_.comm.sum<double>(assertions_.size()),
                                  base_.comm.sum<double>(withheld.size())));
  lay_out_factors();
  std::optional<predict::Rules> earlier_rules;
  std::optional<GraphChange> change;
  if (held_out_rule_file_) {
    base_.comm.agree([&] { earlier_rules.emplace(held_out_rule_file_->reader().file()); });
    change = GraphChange::between(base_, *earlier_graph, earlier_rules.value(), *graph_);
  }
  rule_file_ = mine_rules(change ? &*change : nullptr);
}

void Learner::learn(std::vector<Triple> validation, const BlendWithout& blend_without) {
  take_assertions();
  index_details();
  HeldOut held_out(base_, assertions_, std::move(validation), details_.value().details().texts);
  const WeightedTriples withheld = held_out.withhold(assertions_);
  const bool has_withheld = base_.comm.any(!withheld.empty());
  lay_out_graph();
  base_.comm.agree([&] { held_out.keep_answerable(*graph_); });
  held_out_count_ = std::ssize(held_out.asserted());
  const auto count = base_.comm.sum<double>(assertions_.size());

  const parallel::ArraySource* saved = checkpoints_.saved();
  if (saved != nullptr && base_.comm.any(is_state(*saved)))
    resume(dynamic_cast<const store::Reader&>(*saved));
  const bool is_fitted = !held_out_mrrs_.empty();
  if (has_withheld && !is_fitted) {
    use_axes_without(held_out, blend_without);
  } else {
    use_own_axes();
  }
  if (!factors_) {
    factors_.emplace(base_.owners.size(), base_.codes(),
                     vector_width(base_.recipe.learning, base_.owners.total()));
    if (axes_) base_.comm.agree([&] { factors_.value().start_from(base_, *axes_); });
    schedule_.closing_passes = has_withheld ? closing_passes_for(count) : 0;
  }
  if (!is_fitted) train_factors(base_.recipe.learning.passes.value_or(passes_for(count)));
  if (!is_fitted || !has_withheld) {
    lay_out_factors();
    if (!held_out_rule_file_) held_out_rule_file_ = mine_rules(nullptr);
  }
  mine_details();
  if (!is_fitted) fit_rankers(held_out);
  if (has_withheld) {
    use_own_axes();
    take_in(withheld);
  }
  // Rankers that were resumed without their scores keep the calibration that was saved with them.
  if (held_out_scores_.empty()) return;
  estimate_confidence(
      held_out, base_.comm.sum(std::ranges::count_if(withheld, [&](const WeightedTriple& each) {
        return each.triple.relation < base_.codes().stated && !held_out.is_extra(each.triple);
      })));
}

void Learner::carry_over(const query::Session& earlier, std::span<const JudgedTriple> verdicts) {
  std::optional<store::Reader> arrays;
  base_.comm.agree([&] {
    const model::File& file = arrays.emplace(earlier.model.file.path()).file();
    channels_ = stored_channels(file);
    std::vector<Index> numbers = earlier_relations(base_, *arrays);
    numbers.resize(base_.relations.size());
    rankers_ = earlier.predictor.learned().rankers;
    quality_ = for_relations(predict::Quality::load(file), numbers);
    rankers_.full_ranker = for_relations(rankers_.full_ranker, numbers);
    rankers_.graph_ranker = for_relations(rankers_.graph_ranker, numbers);
  });
  if (base_.comm.any(!verdicts.empty()))
    heed_verdicts(base_.comm, earlier.predictor.learned(), verdicts, rankers_);
  take_assertions();
  lay_out_graph();
  const Buffer<Index> rows = rows_in(base_, arrays.value());
  factors_ = FactorState::carry_over(base_, arrays.value(), rows);
  std::optional<GraphChange> change;
  if (const predict::Knowledge& known = earlier.predictor.learned().known;
      earlier.model.relations == base_.relations)
    change = GraphChange::between(base_, known.graph, known.rules, *graph_, rows);
  if (change) {
    log::note("little has changed, so it trains and mines only around that");
    factors_.value().fit_to(base_, *graph_);
    train_around(base_, *change, assertions_, factors_.value());
    end_phase_("factors");
  } else {
    schedule_.closing_passes = closing_passes_for(base_.comm.sum<double>(assertions_.size()));
    close_training();
  }
  lay_out_factors();
  rule_file_ = mine_rules(change ? &*change : nullptr);
  index_details();
  mine_details();
}

void Learner::calibrate(std::span<const JudgedWording> judged) {
  with_knowledge([&](const predict::Knowledge& known) {
    const predict::Predictor predictor(known, rankers_);
    for (std::size_t b = 0; b < predict::bases.size(); ++b) {
      const auto [calibration, reliability] =
          calibrate_on(base_.comm, predictor, judged, predict::bases[b]);
      rankers_.calibrations[b] = calibration;
      if (predict::bases[b] == predict::Basis::all) quality_.reliability = reliability;
    }
  });
  end_phase_("ranker");
}

}  // namespace blendspace::learning
