#pragma once

#include <span>
#include <vector>

#include "learning/factors/loss.hpp"
#include "learning/factors/state.hpp"

namespace blendspace::learning {

/// Trains the factors by Adagrad. A pass partitions all assertions into steps, and a step into
/// groups. For each step a rank fetches the vectors that its groups need, and sends their gradients
/// back to the owners. What a step holds follows from the seed alone, so the ranks change only the
/// rounding. Every member is collective.
class FactorTrainer {
 public:
  FactorTrainer(const Base& base, const graph::Graph& graph, const WeightedTriples& assertions,
                FactorState& state);

  Index steps() const { return steps_; }
  /// Shuffles for the pass of this number.
  void begin_pass(Index number);
  /// `pace` scales the learning rate.
  void take_step(Index step, float pace);

  double operations() const { return base_.comm.sum(loss_.operations()); }

 private:
  struct Scheduled {
    /// Its step times the groups in a step, plus its group.
    Index group;
    Triple triple;
    float strength;
  };
  Buffer<Concept> draw_negatives(std::span<const Index> groups) const;
  std::vector<float> offsets_of(std::span<const Index> concepts) const;
  Group group_of(std::span<const Scheduled> members, std::span<const Concept> drawn,
                 std::span<const Index> fetched) const;
  void update_concepts(const Buffer<Index>& asked, const Buffer<float>& gradients, float rate);

  const Base& base_;
  const graph::Graph& graph_;
  const WeightedTriples& assertions_;
  FactorState& state_;
  Index count_;
  Index groups_;
  Index steps_;
  Index negatives_;
  /// The running sums of the sampling masses of this rank's concepts.
  Buffer<Index> running_masses_;
  parallel::Partition mass_owners_;
  FactorLoss loss_;

  Index pass_ = 0;
  Buffer<Scheduled> scheduled_;
  Buffer<float> packed_;
  Buffer<float> fetched_;
  Buffer<float> gradients_;
};

}  // namespace blendspace::learning
