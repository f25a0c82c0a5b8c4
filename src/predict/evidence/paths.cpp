#include <algorithm>
#include <utility>

#include "predict/evidence/kind.hpp"

namespace blendspace::predict {
namespace {

/// The path rules that lead from one end to the other.
struct PathNumbers {
  /// By the rules' trials from starts, or from ends.
  struct OfTrials {
    std::array<float, 3> best_confidences;
    float summed_confidence;
    /// A rule's slope times its flow.
    float best_estimate;
    float summed_estimate;
  };
  std::array<OfTrials, 2> trials;
  std::array<float, longest_path> best_by_length;
  std::array<float, longest_path> estimate_by_length;
  float rules;
  /// Confidence times the strength of the weakest edge.
  float best_strong;
  float summed_strong;
  std::array<float, graph::source_channels> by_source;

  void add(const Arrival& arrival, const PathRecord& record, std::size_t length) {
    float confidence = 0;
    for (std::size_t side = 0; side < 2; ++side) {
      const PathRecord::Trial& trial = record.from[side];
      OfTrials& sums = trials[side];
      const float estimate = trial.slope * arrival.flow;
      keep_best(sums.best_confidences, trial.confidence());
      sums.summed_confidence += trial.confidence();
      sums.best_estimate = std::max(sums.best_estimate, estimate);
      sums.summed_estimate += estimate;
      estimate_by_length[length - 1] += estimate / 2;
      confidence += trial.confidence() / 2;
    }
    best_by_length[length - 1] = std::max(best_by_length[length - 1], confidence);
    rules += 1;
    best_strong = std::max(best_strong, confidence * arrival.strength);
    summed_strong += confidence * arrival.strength;
    for (unsigned bits = arrival.sources; bits != 0; bits &= bits - 1)
      by_source[std::countr_zero(bits)] += confidence;
  }
};
static_assert(width_of<PathNumbers> == widths::paths);

class PathGatherer final : public Gatherer {
 public:
  using Gatherer::Gatherer;

  void nominate(const Question& /*question*/, Shortlist& shortlist) override {
    for (const Arrival& arrival : arrivals_) {
      const PathRecord::Trial& trial = rules_.records[arrival.rule].from[named_side()];
      shortlist.vote(Shortlist::Vote::strong, arrival.end,
                     trial.confidence() * (trial.confidence() + trial.slope * arrival.flow));
    }
  }

  void gather(std::span<const Examined> answers, EvidenceColumns out) override {
    std::vector<PathNumbers> found(answers.size(), PathNumbers{});
    for (const Examined& each : answers) places_.add(each.answer);
    for (const Arrival& arrival : arrivals_) {
      if (const std::uint32_t place = places_.find(arrival.end); place != graph::Places::none)
        found[place].add(arrival, rules_.records[arrival.rule],
                         length_of(rules_.bodies[arrival.rule]));
    }
    places_.clear();
    for (std::size_t a = 0; a < answers.size(); ++a) out.set(a, all_spread(found[a]));
  }

  /// The most confident rule, on its path of the least branching.
  void illustrate(Triple triple, ScorePart& part) override {
    std::pair<double, float> best{0, 0};
    for_each_path_of(known_, triple, [&](const Path& path) {
      const PathRecord* record = rules_.find(path.body);
      if (record == nullptr) return;
      const std::pair<double, float> merit{
          record->from[0].confidence() + record->from[1].confidence(), 1 / path.branching};
      if (merit <= best) return;
      best = merit;
      part.rule = Rule::of_path(known_.rules, triple.relation, path.body, *record);
      part.assertions = assertions_on(path, triple.end);
    });
  }

 private:
  void prepare() override {
    rules_ = known_.rules.paths(slot_);
    arrivals_ = walker_.walk(*trees_.get(slot_, [&] { return RuleTree(rules_.bodies, slot_); }),
                             named_, most_work_);
  }

  static constexpr std::size_t most_tree_bytes = 32 << 20;
  Cache<Slot, RuleTree> trees_{most_tree_bytes};

  Walker walker_{known_.graph, known_.rules.limits()};
  graph::Places places_{known_.graph.concepts()};

  PathRules rules_;
  std::span<const Arrival> arrivals_;
};

}  // namespace

EvidenceKind kinds::paths() {
  constexpr PathNumbers::OfTrials of_trials{.best_confidences = {0.16F}, .best_estimate = 0.06F};
  return {.name = "paths",
          .make = make_gatherer<PathGatherer>,
          .fixed_weights = floats_of(PathNumbers{{of_trials, of_trials}}),
          .weighs_squares = true};
}

}  // namespace blendspace::predict
