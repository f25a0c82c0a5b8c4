#include "learning/learner.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/simd.hpp"
#include "learning/assertions.hpp"
#include "learning/mining/mining.hpp"
#include "learning/ranking/loss.hpp"
#include "model/array.hpp"
#include "model/schema.hpp"

namespace blendspace::learning {

namespace {

namespace schema = model::schema::learned;
constexpr const char* mrrs_path = "/held_out_mrrs";
constexpr const char* scores_path = "/held_out_scores";

/// In floats. By default a vector has 128 complex numbers, and fewer where so many would make the
/// file huge: in such graphs most concepts have too few assertions to fill them anyway.
std::size_t vector_width(const Base& base) {
  constexpr Index usual_dimensions = 128;
  constexpr Index fewest_dimensions = 32;
  constexpr Index usual_numbers = 32'000'000;
  const Index fitting =
      std::clamp(usual_numbers / base.owners.total(), fewest_dimensions, usual_dimensions);
  return simd::padded(2 * base.recipe.learning.dimensions.value_or(fitting));
}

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

bool Learner::is_state(const parallel::ArraySource& saved) { return saved.has(schema::concepts); }

void Learner::take_assertions() {
  if (built_) {
    const Index offset = built_->first_concept;
    const graph::Graph stretch(std::exchange(built_, std::nullopt).value().into_datasets(),
                               base_.codes());
    assertions_ = assertions_in(base_, stretch, 0, stretch.concepts(), offset, false);
  } else {
    base_.comm.agree([&] { *base_.session.graph; });
    assertions_ = assertions_in(base_, *base_.session.graph, base_.owners.begin(),
                                base_.owners.end(), 0, false);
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
  graph_.reset();
  graph_file_.emplace(base_.comm, base_.recipe.output,
                      [&](parallel::ArraySink& sink) { save_graph(sink, base_, assertions_); });
  base_.comm.agree([&] { graph_.emplace(graph_file_->reader().file(), base_.codes()); });
  end_phase_("graph");
}

void Learner::mine_rules() {
  rule_file_.emplace(base_.comm, base_.recipe.output, [&](parallel::ArraySink& sink) {
    mine_paths(sink, base_, graph_.value(), pause_);
    mine_constants(sink, base_, graph_.value());
    pause_();
    mine_analogues(sink, base_, graph_.value());
    pause_();
    mine_profiles(sink, base_, graph_.value());
  });
  end_phase_("rules");
}

void Learner::with_knowledge(const std::function<void(const predict::Knowledge&)>& work) {
  const store::Scratch factor_file(base_.comm, base_.recipe.output, [&](parallel::ArraySink& sink) {
    factors_.value().save(sink);
    save_exceptions(sink, base_, assertions_);
  });
  std::optional<predict::Embeddings> factors;
  std::optional<predict::Rules> rules;
  base_.comm.agree([&] {
    factors.emplace(factor_file.reader().file());
    rules.emplace(rule_file_.value().reader().file());
  });
  work(base_.knowledge(graph_.value(), rules.value(), factors.value()));
}

void Learner::fit_rankers(const HeldOut& held_out) {
  with_knowledge([&](const predict::Knowledge& known) {
    std::vector<Example> examples = make_examples(base_, known, held_out, pause_);
    end_phase_("evidence");
    const auto fit_without = [&](std::optional<int> fold) {
      return predict::Rankers{fit_ranker(base_, examples, predict::Basis::all, fold, pause_),
                              fit_ranker(base_, examples, predict::Basis::graph, fold, pause_)};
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

void Learner::take_in_all() {
  lay_out_graph();
  FactorTrainer trainer(base_, graph_.value(), assertions_, factors_.value());
  close_training(trainer, schedule_, pause_);
  end_phase_("factors");
  mine_rules();
}

void Learner::learn(std::vector<Triple> validation) {
  take_assertions();
  HeldOut held_out(base_, assertions_, std::move(validation));
  const WeightedTriples withheld = held_out.withhold(assertions_);
  const bool has_withheld = base_.comm.any(!withheld.empty());
  lay_out_graph();
  base_.comm.agree([&] { held_out.keep_answerable(graph_.value()); });
  held_out_count_ = std::ssize(held_out.asserted());

  const parallel::ArraySource* saved = checkpoints_.saved();
  if (saved != nullptr && base_.comm.any(is_state(*saved))) {
    resume(*saved);
  } else {
    factors_.emplace(base_, vector_width(base_));
    schedule_.closing_passes = has_withheld ? passes_for_more : 0;
  }
  if (held_out_mrrs_.empty()) {
    const Stopwatch watch;
    const Index first_pass = schedule_.pass;
    FactorTrainer trainer(base_, graph_.value(), assertions_, factors_.value());
    train_until_flat(base_, graph_.value(), held_out, trainer, factors_.value(), schedule_, pause_);
    if (schedule_.pass > first_pass) {
      speed_ = {static_cast<double>(base_.comm.sum(std::ssize(assertions_)) *
                                    (schedule_.pass - first_pass)) /
                    watch.seconds(),
                trainer.operations() / watch.seconds()};
      log::note(fmt::format("factors: {} assertions a second, at {:.0f} GFLOP/s a rank",
                            with_commas(std::llround(speed_.assertions)),
                            speed_.operations / base_.comm.size() / 1e9));
    }
    end_phase_("factors");
    mine_rules();
    fit_rankers(held_out);
  }
  if (has_withheld) {
    const auto middle = assertions_.insert(assertions_.end(), withheld.begin(), withheld.end());
    std::ranges::inplace_merge(assertions_, middle, {}, &WeightedTriple::triple);
    take_in_all();
  }
  // Rankers that were resumed without their scores keep the calibration that was saved with them.
  if (held_out_scores_.empty()) return;
  estimate_confidence(
      held_out, base_.comm.sum(std::ranges::count_if(withheld, [&](const WeightedTriple& each) {
        return each.triple.relation < base_.codes().stated;
      })));
}

void Learner::carry_over(const store::Reader& earlier) {
  base_.comm.agree([&] {
    channels_ = stored_channels(earlier.file());
    std::vector<Index> numbers = earlier_relations(base_, earlier);
    numbers.resize(base_.relations.size());
    rankers_ = predict::Rankers::load(earlier.file());
    quality_ = for_relations(predict::Quality::load(earlier.file()), numbers);
    rankers_.full_ranker = for_relations(rankers_.full_ranker, numbers);
    rankers_.graph_ranker = for_relations(rankers_.graph_ranker, numbers);
  });
  take_assertions();
  factors_ = FactorState::carry_over(base_, earlier);
  schedule_.closing_passes = passes_for_more;
  take_in_all();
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

void Learner::save_rankers(parallel::ArraySink& sink) const {
  save_ranker(sink, schema::full_ranker, rankers_.full_ranker);
  save_ranker(sink, schema::graph_ranker, rankers_.graph_ranker);
  parallel::write_structs<float>(sink, schema::calibration, rankers_.calibrations, true);
  parallel::write_structs<double>(sink, schema::relation_quality, quality_.relations, true);
  parallel::write_structs<double>(sink, schema::reliability, quality_.reliability, true);
  std::vector<predict::ConfidenceCurve::Point> points;
  for (const predict::ConfidenceCurve& curve : rankers_.curves)
    points.insert(points.end(), curve.points.begin(), curve.points.end());
  if (!points.empty()) parallel::write_structs<float>(sink, schema::confidence, points, true);
}

void Learner::save_state(parallel::ArraySink& sink) const {
  factors_.value().save_whole(sink);
  schedule_.save(sink);
  if (held_out_mrrs_.empty()) return;
  save_rankers(sink);
  parallel::write_structs<double>(sink, mrrs_path, held_out_mrrs_, true);
  std::vector<ScoreHistogram::Bin> bins;
  for (const ScoreHistogram& scores : held_out_scores_)
    bins.insert(bins.end(), scores.bins.begin(), scores.bins.end());
  parallel::write_structs<double>(sink, scores_path, bins, true);
}

void Learner::resume(const parallel::ArraySource& saved) {
  factors_ = FactorState::load(base_, saved);
  base_.comm.agree([&] {
    schedule_ = Schedule::load(saved);
    if (!saved.has(mrrs_path)) return;
    const model::File& file = dynamic_cast<const store::Reader&>(saved).file();
    rankers_ = predict::Rankers::load(file);
    quality_ = predict::Quality::load(file);
    if (!saved.has(scores_path)) {
      held_out_mrrs_.assign(predict::bases.size(), {NAN, NAN, NAN});
      return;
    }
    const model::Mapped<Estimate, double> mrrs(file, mrrs_path);
    held_out_mrrs_.assign(mrrs.begin(), mrrs.end());
    const model::Mapped<ScoreHistogram::Bin, double> bins(file, scores_path);
    for (std::size_t end = ScoreHistogram::size; end <= bins.size(); end += ScoreHistogram::size)
      held_out_scores_.push_back({{bins.data() + end - ScoreHistogram::size, bins.data() + end}});
  });
  log::note(
      fmt::format("resuming the learning after {}", counted(schedule_.pass, "pass", "passes")));
}

void Learner::save(parallel::ArraySink& sink) const {
  factors_.value().save(sink);
  save_exceptions(sink, base_, assertions_);
  for (const auto* scratch : {&graph_file_, &rule_file_})
    copy_datasets(scratch->value().reader(), sink,
                  [](const std::string& /*path*/) { return true; });
  save_rankers(sink);
  StringTable names;
  for (const std::string& name : base_.comm.is_root() ? channels_ : std::vector<std::string>())
    names.push_back(name);
  sink.write_strings(schema::channel_names, names);
}

std::map<std::string, double> Learner::figures() const {
  std::map<std::string, double> shown{
      {"learned_dimensions", static_cast<double>(factors_.value().width) / 2},
      {"learned_passes", schedule_.pass},
      {"learned_held_out", held_out_count_},
      {"learned_assertions_per_second", std::round(speed_.assertions)},
      {"learned_flops", std::round(speed_.operations)}};
  const auto show = [&](const std::string& name, const Estimate& figure) {
    shown.insert({{name, figure.mean}, {name + "_low", figure.low}, {name + "_high", figure.high}});
  };
  for (std::size_t b = 0; b < held_out_scores_.size(); ++b)
    show(fmt::format("learned_mrr_{}", predict::basis_names[b]), held_out_mrrs_[b]);
  if (completeness_) {
    show("completeness", completeness_->share());
    shown["completeness_known"] = completeness_->is_known() ? 1 : 0;
  }
  return shown;
}

}  // namespace blendspace::learning
