#include "learning/factors/trainer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/fast_math.hpp"
#include "core/simd.hpp"
#include "core/sorted.hpp"
#include "parallel/exchange.hpp"

namespace blendspace::learning {
namespace {

using predict::learning_rate;
using predict::most_negatives;

constexpr Relation most_negative_relations = 128;

/// Enough assertions for a matrix product to run at full speed.
constexpr Index group_size = 384;
/// A group takes at most so many times the usual number, or the lane of a hub would keep all others
/// waiting. Which ones it leaves out changes with each pass.
constexpr Index largest_group = 2;
/// A small graph gets smaller groups.
constexpr Index fewest_steps = 32;
constexpr float least_square = 1e-20F;

/// A multiple of four, so that 1, 2 and 4 ranks share them evenly. A large graph has more, for more
/// ranks to share, as long as a lane has enough to do in a round and enough negatives to draw from.
Index lanes_for(Index assertions, Index concepts) {
  constexpr Index multiple = 4;
  constexpr double fewest_in_round = 4096;
  constexpr Index fewest_concepts = 1024;
  const auto busy =
      static_cast<Index>(std::sqrt(static_cast<double>(assertions) / (2 * fewest_in_round)));

  return multiple * std::max<Index>(1, std::min(busy, concepts / fewest_concepts) / multiple);
}

}  // namespace

Index negatives_for(double assertions) {
  constexpr double fewest = 128;
  constexpr double scored_in_pass = 3e8;
  constexpr Index multiple = 64;
  return std::llround(std::clamp(scored_in_pass / assertions, fewest, double{most_negatives}) /
                      multiple) *
         multiple;
}

Training Training::of(const Base& base, const graph::Graph& graph,
                      const WeightedTriples& assertions) {
  const auto count = base.comm.sum<double>(assertions.size());
  const Index negatives = negatives_for(count);
  // Often enough for hubs to be pushed back, while rare concepts still get their turn. Fewer
  // negatives must be likelier answers.
  const float power = negatives < most_negatives ? 0.75F : 0.5F;
  std::vector<float> masses;
  for (Index owned = base.owners.begin(); owned < base.owners.end(); ++owned) {
    const auto degree = static_cast<float>(graph.degree(owned));
    masses.push_back(degree == 0 ? 0 : std::pow(degree, power) + 0.5F);
  }

  const auto concepts = base.comm.sum<double>(masses.size() - std::ranges::count(masses, 0));
  const double penalty =
      base.recipe.learning.penalty.value_or(predict::usual_penalty(count, concepts));
  return {base.comm,
          base.owners,
          base.codes(),
          base.seed(),
          assertions,
          std::move(masses),
          static_cast<float>(penalty),
          negatives};
}

FactorTrainer::FactorTrainer(Training training, FactorState& state)
    : training_(std::move(training)),
      state_(state),
      count_(training_.comm.sum(std::ssize(training_.assertions))),
      tournament_(lanes_for(count_, training_.owners.total()), 0),
      steps_per_round_(
          std::max(fewest_steps / tournament_.rounds() + 1,
                   count_ / (tournament_.rounds() * tournament_.lanes() * group_size))),
      rows_((training_.owners.total() + tournament_.partitions() - 1) / tournament_.partitions()),
      loss_({state.width, training_.penalty, predict::relation_weight}),
      used_(static_cast<Concept>(2 * rows_)) {}

void FactorTrainer::begin_pass(Index number, Index step) {
  pass_seed_ = mix(training_.seed, number);
  tournament_ = Tournament(tournament_.lanes(), pass_seed_);
  partitions_.emplace(training_.comm, training_.owners, state_, training_.masses, tournament_,
                      step / steps_per_round_);
  schedule();
  seat_lanes();
}

void FactorTrainer::schedule() {
  const Index lanes = tournament_.lanes();
  scheduled_.clear();
  scheduled_.reserve(training_.assertions.size());
  for (const WeightedTriple& assertion : training_.assertions) {
    const auto [start, relation, end] = assertion.triple;
    Random random(hash_of(pass_seed_, assertion.triple));
    const Index of_start = tournament_.partition_of(start);
    const Index of_end = tournament_.partition_of(end);
    const Index round = tournament_.round_of(of_start, of_end, random.next());
    const Index lane = tournament_.lane_of(of_start, round);
    const Index first = tournament_.partitions_in(lane, round)[0];
    const auto row_of = [&](Concept concept_id, Index partition) {
      return static_cast<Concept>(tournament_.row_of(concept_id) +
                                  (partition == first ? 0 : rows_));
    };
    const auto step = round * steps_per_round_ + static_cast<Index>(random.below(steps_per_round_));
    scheduled_.push_back({step * lanes + lane,
                          {row_of(start, of_start), relation, row_of(end, of_end)},
                          assertion.strength});
  }
  const Buffer<Scheduled> arrived = parallel::send_to(
      training_.comm, scheduled_,
      [&](const Scheduled& each) { return partitions_.value().rank_of(each.group % lanes); });
  // They arrive in the same order whatever the rank count, which a counting sort keeps.
  std::vector<Index> next(steps() * lanes + 1, 0);
  for (const Scheduled& each : arrived) ++next[each.group + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  scheduled_.resize(arrived.size());
  for (const Scheduled& each : arrived) scheduled_[next[each.group]++] = each;
}

void FactorTrainer::seat_lanes() {
  HeldPartitions& partitions = partitions_.value();
  lanes_.clear();
  for (Index number = 0; number < tournament_.lanes(); ++number) {
    if (partitions.rank_of(number) != training_.comm.rank()) continue;
    const auto [first, second] = tournament_.partitions_in(number, partitions.round());
    Lane& lane =
        lanes_.emplace_back(Lane{number, {&partitions[first], &partitions[second]}, {}, 0});
    lane.running_masses.reserve(2 * rows_);
    double sum = 0;
    for (const HeldPartitions::Held* held : lane.held) {
      for (const HeldPartitions::Row& row : held->rows) {
        lane.running_masses.push_back(sum += row.mass);
        lane.negatives += row.mass > 0 ? 1 : 0;
      }
    }
    lane.negatives = std::min(lane.negatives, training_.negatives);
  }
}

void FactorTrainer::take_step(Index step, float pace) {
  if (step / steps_per_round_ > partitions_.value().round()) {
    partitions_.value().next_round();
    seat_lanes();
  }
  const float rate = pace * learning_rate;

  relation_gradients_.assign(state_.relations.size(), 0.0F);
  for (const Lane& lane : lanes_) {
    const auto members =
        with_key(scheduled_, step * tournament_.lanes() + lane.number, &Scheduled::group);
    if (!members.empty()) train(lane, members, rate);
  }
  if (!training_.moves_relations) return;
  training_.comm.reduce_in_place(relation_gradients_);
  simd::dispatch([&](auto /*lanes*/) {
    float* __restrict squares = state_.relation_squares.data();
    float* __restrict values = state_.relations.data();
    for (std::size_t i = 0; i < relation_gradients_.size(); ++i) {
      squares[i] += relation_gradients_[i] * relation_gradients_[i];
      values[i] -= rate * relation_gradients_[i] / std::sqrt(squares[i] + least_square);
    }
  });
}

void FactorTrainer::train(const Lane& lane, std::span<const Scheduled> members, float rate) {
  const std::size_t width = state_.width;
  const RelationCodes codes = training_.codes;
  Random random(mix(pass_seed_, members.front().group));

  // Stratified sampling: one draw from each of as many equal stretches of the lane's mass.
  const double stretch = lane.running_masses.back() / static_cast<double>(lane.negatives);
  auto drawn = lane.running_masses.begin();
  for (Index n = 0; n < lane.negatives; ++n) {
    const double draw = (static_cast<double>(n) + random.uniform()) * stretch;
    drawn = std::upper_bound(drawn, lane.running_masses.end(), draw);
    if (drawn == lane.running_masses.end()) break;
    used_.add(static_cast<Concept>(drawn - lane.running_masses.begin()));
  }
  const auto negatives = static_cast<std::uint32_t>(used_.met().size());

  predict::Group group;
  const Index usual = std::max(group_size, count_ / (steps() * tournament_.lanes()));
  const double kept =
      static_cast<double>(largest_group * usual) / static_cast<double>(members.size());
  for (const auto& [number, triple, strength] : members) {
    if (kept < 1 && random.uniform() >= kept) continue;
    const bool denies = codes.is_denial(triple.relation);
    group.members.push_back({used_.add(triple.start),
                             denies ? codes.denied_by(triple.relation) : triple.relation,
                             used_.add(triple.end), denies ? -strength : strength});
  }

  const std::vector<Concept>& rows = used_.met();
  const auto place_of = [&](Concept row) {
    HeldPartitions::Held& held = *lane.held[row < rows_ ? 0 : 1];
    const Index own = row < rows_ ? row : row - rows_;
    return std::pair(&held.vectors[own * width], &held.rows[own]);
  };
  vectors_.resize(rows.size() * width);
  gradients_.resize(vectors_.size());
  std::ranges::fill(gradients_, 0.0F);
  offsets_.resize(rows.size());
  for (std::size_t r = 0; r < rows.size(); ++r) {
    constexpr std::size_t ahead = 6;
    const auto [later_vector, later_row] = place_of(rows[std::min(r + ahead, rows.size() - 1)]);
    __builtin_prefetch(later_row);
    for (std::size_t at = 0; at < width; at += simd::lanes) __builtin_prefetch(later_vector + at);
    const auto [vector, row] = place_of(rows[r]);
    std::copy_n(vector, width, &vectors_[r * width]);
    offsets_[r] = simd::log(std::max(1.0F, static_cast<float>(stretch) / row->mass));
  }

  // Every relation is as likely to be a negative. Where there are many, a stretch of them are.
  const std::vector<float> no_offsets(codes.asserted(), 0.0F);
  const Relation rivals = std::min<Relation>(codes.asserted(), most_negative_relations);
  const auto first_rival =
      std::min(static_cast<Relation>(random.below(codes.asserted())) / rivals * rivals,
               codes.asserted() - rivals);
  loss_.add(group, {{vectors_.data(), gradients_.data()}, offsets_.data(), 0, negatives},
            {{state_.relations.data(), relation_gradients_.data()},
             no_offsets.data(),
             first_rival,
             rivals});

  simd::dispatch([&](auto lanes) {
    for (std::size_t r = 0; r < rows.size(); ++r) {
      const float* gradient = &gradients_[r * width];
      const auto [vector, row] = place_of(rows[r]);
      row->squares += simd::dot(lanes, gradient, gradient, width) / static_cast<float>(width);
      simd::add_scaled(lanes, -rate / std::sqrt(row->squares + least_square), gradient, vector,
                       width);
    }
  });
  used_.clear();
}

void FactorTrainer::put_back() const {
  if (partitions_) partitions_->put_back(state_);
}

void FactorTrainer::end_pass() {
  put_back();
  partitions_.reset();
}

}  // namespace blendspace::learning
