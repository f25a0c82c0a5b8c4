#include "learning/factors/trainer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/simd.hpp"
#include "core/sorted.hpp"
#include "parallel/exchange.hpp"

namespace blendspace::learning {

namespace {

constexpr float learning_rate = 0.2F;
constexpr float relation_weight = 0.1F;
/// The penalty is this over the root of the assertions for each concept: the sparser a graph, the
/// easier it is to learn by heart.
constexpr float penalty_scale = 0.25F;

constexpr Index most_negatives = 1024;
constexpr Index most_negative_relations = 512;
/// Enough assertions for a matrix product to run at full speed.
constexpr Index group_size = 256;
/// The groups in a step are a multiple of this, so that 1, 2 and 4 ranks share them evenly.
constexpr Index group_multiple = 4;
/// A large graph has more groups in a step, for more ranks to share, and a small one smaller
/// groups.
constexpr Index usual_steps = 512;
constexpr Index fewest_steps = 32;
constexpr float least_square = 1e-20F;

/// Negative samples are drawn in proportion to √degree + ½: often enough for hubs to be pushed
/// back, while rare concepts still get their turn.
Index sampling_mass(std::uint32_t degree) {
  constexpr double resolution = 16;
  return degree == 0 ? 0 : std::llround(resolution * (std::sqrt(degree) + 0.5));
}

Index count_concepts(const Base& base, const graph::Graph& graph) {
  Index count = 0;
  for (Index owned = base.owners.begin(); owned < base.owners.end(); ++owned)
    count += graph.degree(owned) > 0 ? 1 : 0;
  return base.comm.sum(count);
}

FactorLoss::Settings loss_settings(const Base& base, double assertions_per_concept,
                                   std::size_t width) {
  const double penalty =
      base.recipe.learning.penalty.value_or(penalty_scale / std::sqrt(assertions_per_concept));
  return {width, static_cast<float>(penalty), relation_weight};
}

void adagrad(const float* gradient, std::size_t count, float rate, float* __restrict squares,
             float* __restrict values) {
  for (std::size_t i = 0; i < count; ++i) {
    squares[i] += gradient[i] * gradient[i];
    values[i] -= rate * gradient[i] / std::sqrt(squares[i] + least_square);
  }
}

/// All relations, or where there are too many a stretch of them.
std::vector<Relation> negative_relations(Relation relations, std::uint64_t seed) {
  std::vector<Relation> negatives(std::min<Index>(relations, most_negative_relations));
  const auto first = static_cast<Relation>(Random(seed).below(relations));
  for (Relation r = 0; r < negatives.size(); ++r) negatives[r] = (first + r) % relations;
  std::ranges::sort(negatives);
  return negatives;
}

}  // namespace

FactorTrainer::FactorTrainer(const Base& base, const graph::Graph& graph,
                             const WeightedTriples& assertions, FactorState& state)
    : base_(base),
      graph_(graph),
      assertions_(assertions),
      state_(state),
      count_(base.comm.sum(std::ssize(assertions))),
      groups_(group_multiple *
              std::max<Index>(1, count_ / (group_multiple * group_size * usual_steps))),
      steps_(std::max(fewest_steps, count_ / (groups_ * group_size))),
      negatives_(count_concepts(base, graph)),
      loss_(loss_settings(base, static_cast<double>(count_) / static_cast<double>(negatives_),
                          state.width)) {
  negatives_ = std::min(negatives_, most_negatives);
  state.fit_to(base, graph);
  running_masses_.push_back(0);
  for (Index owned = base.owners.begin(); owned < base.owners.end(); ++owned)
    running_masses_.push_back(running_masses_.back() + sampling_mass(graph.degree(owned)));
  mass_owners_ = parallel::Partition::from_local_size(base.comm, running_masses_.back());
}

void FactorTrainer::begin_pass(Index number) {
  pass_ = number;
  Buffer<Scheduled> arrived;
  std::vector<int> ranks;
  for (const WeightedTriple& assertion : assertions_) {
    const auto group = static_cast<Index>(hash_of(mix(base_.seed(), number), assertion.triple) %
                                          (steps_ * groups_));
    arrived.push_back({group, assertion.triple, assertion.strength});
    ranks.push_back(static_cast<int>(group % groups_ * base_.comm.size() / groups_));
  }
  scheduled_ = parallel::Route(base_.comm, ranks).send(arrived);
  // They arrive in the order of their triples, whatever the rank count.
  std::ranges::stable_sort(scheduled_, {}, &Scheduled::group);
}

/// Stratified sampling: one draw from each of `negatives_` equal stretches of all mass, so each
/// group's negatives ascend.
Buffer<Concept> FactorTrainer::draw_negatives(std::span<const Index> groups) const {
  const double stretch =
      static_cast<double>(mass_owners_.total()) / static_cast<double>(negatives_);
  std::vector<Index> draws;
  std::vector<int> owners;
  for (const Index group : groups) {
    Random random(mix(mix(base_.seed(), pass_), group));
    for (Index r = 0; r < negatives_; ++r) {
      draws.push_back(
          std::min(static_cast<Index>((static_cast<double>(r) + random.uniform()) * stretch),
                   mass_owners_.total() - 1));
      owners.push_back(mass_owners_.owner(draws.back()));
    }
  }
  const parallel::Route route(base_.comm, owners);
  std::vector<Concept> drawn;
  for (const Index draw : route.send(draws)) {
    const auto after = std::ranges::upper_bound(running_masses_, draw - mass_owners_.begin());
    drawn.push_back(
        static_cast<Concept>(base_.owners.begin() + (after - running_masses_.begin()) - 1));
  }
  return route.reply(drawn);
}

std::vector<float> FactorTrainer::offsets_of(std::span<const Index> concepts) const {
  const float stretch = static_cast<float>(mass_owners_.total()) / static_cast<float>(negatives_);
  std::vector<float> offsets;
  offsets.reserve(concepts.size());
  for (const Index concept_id : concepts)
    offsets.push_back(std::log(
        std::max(1.0F, stretch / static_cast<float>(sampling_mass(graph_.degree(concept_id))))));
  return offsets;
}

Group FactorTrainer::group_of(std::span<const Scheduled> members, std::span<const Concept> drawn,
                              std::span<const Index> fetched) const {
  const RelationCodes codes = base_.codes();
  const auto row_of = [&](Concept concept_id) {
    return static_cast<std::uint32_t>(std::ranges::lower_bound(fetched, concept_id) -
                                      fetched.begin());
  };
  Group group{.negative_relations =
                  negative_relations(codes.asserted(), mix(pass_, members.front().group))};
  for (const auto& [number, triple, strength] : members) {
    const bool denies = codes.is_denial(triple.relation);
    group.members.push_back({row_of(triple.start),
                             denies ? codes.denied_by(triple.relation) : triple.relation,
                             row_of(triple.end), denies ? -strength : strength});
  }
  for (std::size_t i = 0; i < drawn.size(); ++i) {
    if (i == 0 || drawn[i] != drawn[i - 1]) group.negative_concepts.push_back(row_of(drawn[i]));
  }
  return group;
}

void FactorTrainer::take_step(Index step, float pace) {
  const parallel::Comm comm = base_.comm;
  const std::size_t width = state_.width;
  const std::span<const Scheduled> mine(
      std::ranges::lower_bound(scheduled_, step * groups_, {}, &Scheduled::group),
      std::ranges::lower_bound(scheduled_, (step + 1) * groups_, {}, &Scheduled::group));
  std::vector<Index> groups;
  std::vector<Index> wanted;
  for (const Scheduled& each : mine) {
    if (groups.empty() || groups.back() != each.group) groups.push_back(each.group);
    wanted.insert(wanted.end(), {each.triple.start, each.triple.end});
  }
  const Buffer<Concept> drawn = draw_negatives(groups);
  wanted.insert(wanted.end(), drawn.begin(), drawn.end());
  std::ranges::sort(wanted);
  erase_repeats(wanted);

  // As a Halo does, but in buffers that last, since fresh pages would cost a tenth of a step.
  parallel::Counts wanted_from(comm.size(), 0);
  for (const Index concept_id : wanted) ++wanted_from[base_.owners.owner(concept_id)];
  const parallel::Counts asked_by = parallel::incoming_counts(comm, wanted_from);
  const Buffer<Index> asked = parallel::exchange(comm, wanted.data(), wanted_from, asked_by);
  packed_.resize(asked.size() * width);
  for (std::size_t i = 0; i < asked.size(); ++i)
    std::copy_n(&state_.concepts[(asked[i] - base_.owners.begin()) * width], width,
                &packed_[i * width]);
  fetched_.resize(wanted.size() * width);
  parallel::exchange_bytes(comm, width * sizeof(float), packed_.data(), asked_by, fetched_.data(),
                           wanted_from);

  gradients_.resize(fetched_.size());
  std::ranges::fill(gradients_, 0.0F);
  std::vector<float> relation_gradients(state_.relations.size(), 0.0F);
  const std::vector<float> offsets = offsets_of(wanted);
  // Every relation is as likely to be a negative.
  const std::vector<float> no_offsets(base_.codes().asserted(), 0.0F);
  for (std::size_t g = 0; g < groups.size(); ++g) {
    loss_.add(group_of(with_key(mine, groups[g], &Scheduled::group),
                       std::span(drawn).subspan(g * negatives_, negatives_), wanted),
              {{fetched_.data(), gradients_.data()}, offsets.data()},
              {{state_.relations.data(), relation_gradients.data()}, no_offsets.data()});
  }
  parallel::exchange_bytes(comm, width * sizeof(float), gradients_.data(), wanted_from,
                           packed_.data(), asked_by);
  update_concepts(asked, packed_, pace * learning_rate);
  comm.reduce_in_place(relation_gradients);
  simd::dispatch([&](auto /*lanes*/) {
    adagrad(relation_gradients.data(), relation_gradients.size(), pace * learning_rate,
            state_.relation_squares.data(), state_.relations.data());
  });
}

/// Several ranks may send a gradient for one concept.
void FactorTrainer::update_concepts(const Buffer<Index>& asked, const Buffer<float>& gradients,
                                    float rate) {
  const std::size_t width = state_.width;
  std::vector<std::size_t> order(asked.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return asked[i]; });
  std::vector<float> sum(width);
  simd::dispatch([&](auto lanes) {
    for (std::size_t next = 0; next < order.size();) {
      const Index concept_id = asked[order[next]];
      std::copy_n(&gradients[order[next++] * width], width, sum.data());
      for (; next < order.size() && asked[order[next]] == concept_id; ++next)
        simd::add_scaled(lanes, 1.0F, &gradients[order[next] * width], sum.data(), width);
      const std::size_t first = (concept_id - base_.owners.begin()) * width;
      adagrad(sum.data(), width, rate, &state_.concept_squares[first], &state_.concepts[first]);
    }
  });
}

}  // namespace blendspace::learning
