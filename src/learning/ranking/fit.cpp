
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/log.hpp"
#include "learning/ranking/adam.hpp"
#include "learning/ranking/loss.hpp"
#include "model/schema.hpp"

namespace blendspace::learning {

namespace {

using predict::Ranker;

/// Each step adds up the ranks' gradients, so many examples make larger steps and not more.
constexpr Index fewest_examples_in_step = 32;
constexpr Index most_steps_in_epoch = 320;
/// Where there are many examples it makes fewer epochs, so that it sees about so many in all.
constexpr double most_epochs = 6;
constexpr double fewest_epochs = 3;
constexpr double usual_examples_seen = 200'000;
/// Of the steps, for a ranker that starts from another.
constexpr double share_of_steps_from_start = 0.35;
/// Of each example, for the gradient.
constexpr float sampled_cases = 20;
constexpr Index fewest_ranker_steps = 600;
/// For the smallest steps. It grows with the root of their size.
constexpr float adam_rate = 2e-3F;
/// The precision of a normal prior on the weights. It counts for less as examples grow.
constexpr float weight_prior = 40;
/// A sampled negative can stand for thousands, so one step's gradient is held to this length.
constexpr float longest_gradient = 4;
/// Nearly all triples are false, so scores start low.
constexpr float starting_score = -8;

/// Takes as inputs the numbers that vary, with their ranges.
Ranker with_inputs(parallel::Comm comm, const std::vector<Example>& examples) {
  std::vector<float> least(predict::evidence_size, std::numeric_limits<float>::max());
  std::vector<float> most(predict::evidence_size, std::numeric_limits<float>::lowest());
  std::vector<double> sums(predict::evidence_size, 0.0);
  std::vector<double> squares(predict::evidence_size, 0.0);
  double count = 0;
  for (const Example& example : examples) {
    for (const Case& each : example.cases) {
      for (std::size_t i = 0; i < predict::evidence_size; ++i) {
        const float number = each.number(i);
        least[i] = std::min(least[i], number);
        most[i] = std::max(most[i], number);
        sums[i] += number;
        squares[i] += number * number;
      }
    }
    count += static_cast<double>(example.cases.size());
  }
  comm.reduce_in_place(least, MPI_MIN);
  comm.reduce_in_place(most, MPI_MAX);
  comm.reduce_in_place(sums);
  comm.reduce_in_place(squares);
  count = comm.sum(count);
  Ranker ranker;
  for (std::uint32_t i = 0; i < predict::evidence_size; ++i) {
    if (least[i] == most[i]) continue;
    const double mean = sums[i] / count;
    // A number that is seldom other than 0 must not become huge where it is.
    constexpr double most_deviations = 8;
    const double deviation = std::max(std::sqrt(std::max(0.0, squares[i] / count - mean * mean)),
                                      (most[i] - least[i]) / most_deviations);
    ranker.inputs.push_back(i);
    ranker.scales.push_back(
        {least[i], most[i], static_cast<float>(mean), static_cast<float>(1 / deviation)});
  }
  return ranker;
}

/// With those of the inputs that the basis has, and no weights.
Ranker of_basis(const Ranker& all, predict::Basis basis) {
  std::vector<bool> serves;
  for (const predict::EvidenceKind& kind : predict::evidence_kinds())
    serves.insert(serves.end(), kind.width, kind.serves(true, basis));
  Ranker ranker;
  for (std::size_t i = 0; i < all.inputs.size(); ++i) {
    if (!serves[all.inputs[i]]) continue;
    ranker.inputs.push_back(all.inputs[i]);
    ranker.scales.push_back(all.scales[i]);
  }
  return ranker;
}

void start_weights(Ranker& ranker, Relation relations, std::uint64_t seed) {
  const Ranker::Layout at = ranker.layout();
  ranker.weights.assign(at.bias_of(relations), 0.0F);
  Random random(seed);
  const auto fill = [&](std::size_t first, std::size_t count, std::size_t feeding) {
    for (float& weight : std::span(ranker.weights).subspan(first, count))
      weight = static_cast<float>((2 * random.uniform() - 1) / std::sqrt(feeding));
  };
  fill(at.first, Ranker::first_width * ranker.inputs.size(), ranker.inputs.size());
  fill(at.second, Ranker::second_width * Ranker::first_width, Ranker::first_width);
  fill(at.last, Ranker::second_width, Ranker::second_width);
  ranker.weights[at.last_bias] = starting_score;
}

/// The inputs that `ranker` lacks count as being at their means.
void take_weights(Ranker& ranker, const Ranker& start) {
  const Ranker::Layout from = start.layout();
  const Ranker::Layout to = ranker.layout();
  std::copy(&start.weights[from.second], &start.weights[from.direct], &ranker.weights[to.second]);
  std::copy(start.weights.begin() + static_cast<std::ptrdiff_t>(from.last_bias),
            start.weights.end(), &ranker.weights[to.last_bias]);
  for (std::size_t i = 0; i < ranker.inputs.size(); ++i) {
    const std::size_t its =
        std::ranges::find(start.inputs, ranker.inputs[i]) - start.inputs.begin();
    ranker.weights[to.direct + i] = start.weights[from.direct + its];
    for (std::size_t unit = 0; unit < Ranker::first_width; ++unit)
      ranker.weights[to.first + unit * ranker.inputs.size() + i] =
          start.weights[from.first + unit * start.inputs.size() + its];
  }
}

/// Turns the ranks' summed gradients into that of the mean loss and the prior.
void complete_gradient(parallel::Comm comm, const Ranker& ranker, Index fitted,
                       float examples_per_step, std::vector<float>& gradient) {
  comm.reduce_in_place(gradient);
  const float length =
      std::sqrt(std::inner_product(gradient.begin(), gradient.end(), gradient.begin(), 0.0F)) /
      examples_per_step;
  const float scale = std::min(1.0F, longest_gradient / length) / examples_per_step;
  const float prior = weight_prior / static_cast<float>(fitted);
  const std::size_t offset = ranker.layout().last_bias;
  for (std::size_t i = 0; i < gradient.size(); ++i)
    gradient[i] = scale * gradient[i] + prior * ranker.weights[i];
  gradient[offset] -= prior * ranker.weights[offset];
}

}  // namespace

Ranker fit_ranker(const Base& base, const std::vector<Example>& examples, predict::Basis basis,
                  std::optional<int> left_out, const Pause& pause, const Ranker* start) {
  const auto is_fitted = [&](const Example& example) {
    return !left_out || example.fold != left_out;
  };
  Ranker ranker = of_basis(start != nullptr ? *start : with_inputs(base.comm, examples), basis);
  start_weights(ranker, base.codes().stated, base.seed());
  if (start != nullptr) take_weights(ranker, *start);
  const Index fitted = base.comm.sum(std::ranges::count_if(examples, is_fitted));
  const Index examples_per_step = std::max(fewest_examples_in_step, fitted / most_steps_in_epoch);
  const Index steps_per_epoch = (fitted + examples_per_step - 1) / examples_per_step;
  constexpr float most_speeding = 2;
  const float rate =
      adam_rate * std::min(most_speeding, std::sqrt(static_cast<float>(examples_per_step) /
                                                    fewest_examples_in_step));
  // With a fold left out, it makes as many epochs as it would on all.
  const Index fewest_steps = fewest_ranker_steps * fitted / base.comm.sum(std::ssize(examples));
  const double epochs =
      std::clamp(usual_examples_seen / static_cast<double>(fitted), fewest_epochs, most_epochs);
  const auto steps = static_cast<Index>(
      std::max(static_cast<double>(fewest_steps), epochs * static_cast<double>(steps_per_epoch)) *
      (start != nullptr ? share_of_steps_from_start : 1));

  Adam adam(ranker.weights.size());
  RankerLoss loss;
  Progress progress("fitting a ranker");
  std::vector<std::vector<const Example*>> batches;
  std::vector<float> gradient;
  for (Index step = 0; step < steps; ++step) {
    if (step % steps_per_epoch == 0) {
      batches.assign(steps_per_epoch, {});
      for (const Example& example : examples) {
        if (is_fitted(example))
          batches[mix(mix(base.seed(), step), example.id) % steps_per_epoch].push_back(&example);
      }
      pause();
    }
    const std::vector<const Example*>& batch = batches[step % steps_per_epoch];
    loss.score(ranker, batch);
    loss.measure(batch);
    loss.sample(batch, sampled_cases, mix(base.seed(), step));
    loss.differentiate(ranker, gradient);
    complete_gradient(base.comm, ranker, fitted, static_cast<float>(examples_per_step), gradient);
    adam.step(gradient, rate * static_cast<float>(steps - step) / static_cast<float>(steps),
              ranker.weights);
    progress.update(static_cast<double>(step), static_cast<double>(steps));
  }
  return ranker;
}

void save_ranker(parallel::ArraySink& sink, const std::string& group, const Ranker& ranker) {
  sink.write_once(group + model::schema::learned::ranker_inputs, ranker.inputs);
  parallel::write_structs<float>(sink, group + model::schema::learned::ranker_scales, ranker.scales,
                                 true);
  sink.write_once(group + model::schema::learned::ranker_weights, ranker.weights);
}

}  // namespace blendspace::learning
