#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "learning/details/details.hpp"
#include "learning/factors/schedule.hpp"
#include "learning/mining/mining.hpp"
#include "learning/ranking/calibration.hpp"
#include "learning/ranking/check.hpp"
#include "learning/ranking/completeness.hpp"
#include "learning/ranking/verdicts.hpp"
#include "store/scratch.hpp"

namespace blendspace::learning {

/// Learns to predict from a model's assertions. It holds some out, blends the rest, trains factors
/// and mines rules on it, fits rankers to find the held-out ones, and then takes those in too.
/// Every member is collective.
class Learner {
 public:
  /// Told when a part of the work ends: "graph", "blend", "factors", "index", "rules", "details",
  /// "evidence", "ranker" or "checks".
  using EndPhase = std::function<void(const std::string&)>;
  /// Writes the first axes of the model's blend to a file, as they are without the ascending
  /// triples. Each of these stands for its denial too.
  using BlendWithout = std::function<void(std::span<const Triple>, const std::string& path)>;

  /// `built` is this rank's stretch of the graph, if the model has just been built. Its temporary
  /// files lie beside `base.recipe.output`.
  Learner(const Base& base, std::optional<graph::Arrays> built, parallel::Checkpoints& checkpoints,
          EndPhase end_phase);

  /// `validation` may be empty. It goes on from the checkpoint, if there is one.
  void learn(std::vector<Triple> validation, const BlendWithout& blend_without);
  /// Keeps the rankers and the calibration of an earlier learned model, and brings its factors and
  /// rules up to date.
  /// `verdicts`, in the earlier model's numbers, then correct its confidences.
  void carry_over(const query::Session& earlier, std::span<const JudgedTriple> verdicts);
  void calibrate(std::span<const JudgedWording> judged);

  /// Writes the groups /learned and /graph.
  void save(parallel::ArraySink& sink) const;
  /// What `info` shows of the learning.
  std::map<std::string, double> figures() const;

  /// Whether a checkpoint's state is a Learner's.
  static bool is_state(const parallel::ArraySource& saved);

 private:
  /// Gives each source the bit of its position in `channels_`.
  void take_assertions();
  void lay_out_graph();
  void use_own_axes();
  void use_axes_without(const HeldOut& held_out, const BlendWithout& blend_without);
  void train_factors(Index passes);
  void close_training(double rate = 1);
  /// Writes the factors as they stand to `factor_file_`, with their index.
  void lay_out_factors();
  std::unique_ptr<store::Scratch> mine_rules(const GraphChange* change);
  void index_details();
  void mine_details();
  /// Calls `work` with the graph, the rules and the factors as they were last laid out.
  void with_knowledge(const std::function<void(const predict::Knowledge&)>& work);
  void fit_rankers(const HeldOut& held_out);
  void take_in(const WeightedTriples& withheld);

  void estimate_confidence(const HeldOut& held_out, Index withheld);
  const store::Reader& rules() const {
    return (rule_file_ ? rule_file_ : held_out_rule_file_)->reader();
  }
  void resume(const store::Reader& saved);
  void save_rankers(parallel::ArraySink& sink) const;
  void save_state(parallel::ArraySink& sink) const;

  const Base& base_;
  parallel::Checkpoints& checkpoints_;
  EndPhase end_phase_;
  Pause pause_;

  std::optional<graph::Arrays> built_;
  /// The sources' names, in the order in which the rankers know them.
  std::vector<std::string> channels_;
  WeightedTriples assertions_;
  std::unique_ptr<store::Scratch> graph_file_;
  std::unique_ptr<graph::Graph> graph_;
  /// Mined without the held-out assertions, which a checkpoint keeps, and with them.
  std::unique_ptr<store::Scratch> held_out_rule_file_;
  std::unique_ptr<store::Scratch> rule_file_;
  std::optional<store::ScratchName> axes_file_;
  std::optional<predict::BlendAxes> axes_;
  std::optional<DetailIndex> details_;
  std::optional<FactorState> factors_;
  std::unique_ptr<store::Scratch> factor_file_;
  std::optional<FactorTrainer> trainer_;

  Schedule schedule_;
  predict::Rankers rankers_;
  predict::Quality quality_;
  /// For each basis, once the rankers are fitted.
  std::vector<Estimate> held_out_mrrs_;
  std::vector<ScoreHistogram> held_out_scores_;
  std::optional<Completeness> completeness_;
  Index held_out_count_ = 0;
  /// Of the factors' training, a second and on all ranks.
  struct {
    double assertions = 0;
    double operations = 0;
  } speed_;
};

}  // namespace blendspace::learning
