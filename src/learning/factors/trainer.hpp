#pragma once

#include <optional>
#include <span>
#include <vector>

#include "graph/places.hpp"
#include "learning/factors/partitions.hpp"
#include "predict/factor_loss.hpp"

namespace blendspace::learning {

/// What is trained, and how.
struct Training {
  /// Collective. For all of a graph, whose assertions these are.
  static Training of(const Base& base, const graph::Graph& graph,
                     const WeightedTriples& assertions);

  parallel::Comm comm;
  /// Of the concepts, as the state has them.
  parallel::Partition owners;
  RelationCodes codes;
  std::uint64_t seed;
  /// This rank's, in an order that does not depend on the rank count.
  std::span<const WeightedTriple> assertions;
  /// For each owned concept, how often it is drawn as a negative beside the others.
  std::vector<float> masses;
  float penalty;
  /// For each softmax over concepts.
  Index negatives;
  bool moves_relations = true;
};

/// The negatives for a base of so many assertions. They are most of the cost, so a large base gets
/// fewer.
Index negatives_for(double assertions);

/// Trains the factors by Adagrad. A pass is a `Tournament`, whose rounds are cut into steps. In a
/// step each lane trains one group of assertions, against negatives from its own two partitions,
/// and the ranks add up the relations' gradients. The lanes follow from the data alone, so the
/// ranks change only the rounding. Every member is collective.
class FactorTrainer {
 public:
  /// A concept whose `concept_squares` is infinite does not move.
  FactorTrainer(Training training, FactorState& state);

  /// In a pass.
  Index steps() const { return steps_per_round_ * tournament_.rounds(); }
  /// Shuffles for the pass of this number, which goes on from this step.
  void begin_pass(Index number, Index step);
  /// `pace` scales the learning rate.
  void take_step(Index step, float pace);
  /// Brings the state's concepts up to date, which they are not within a pass.
  void put_back() const;
  void end_pass();

  double operations() const { return training_.comm.sum(loss_.operations()); }

 private:
  struct Scheduled {
    /// Its step times the lanes, plus its lane.
    Index group;
    /// Its concepts are given as rows of the lane, whose second partition's come after the first's.
    Triple triple;
    float strength;
  };
  /// What a lane has in this round.
  struct Lane {
    Index number;
    std::array<HeldPartitions::Held*, 2> held;
    /// For each row, the sum of the masses up to it.
    std::vector<double> running_masses;
    Index negatives;
  };

  void schedule();
  void seat_lanes();
  void train(const Lane& lane, std::span<const Scheduled> members, float rate);

  Training training_;
  FactorState& state_;
  Index count_;
  Tournament tournament_;
  Index steps_per_round_;
  Index rows_;
  predict::FactorLoss loss_;
  std::uint64_t pass_seed_ = 0;
  Buffer<Scheduled> scheduled_;
  std::optional<HeldPartitions> partitions_;
  std::vector<Lane> lanes_;
  /// Of one group: the lane's rows that it uses, with the negatives first, and their numbers.
  graph::Places used_;
  Buffer<float> vectors_;
  Buffer<float> gradients_;
  std::vector<float> offsets_;
  std::vector<float> relation_gradients_;
};

}  // namespace blendspace::learning
