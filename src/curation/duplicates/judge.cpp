#include "curation/duplicates/judge.hpp"

#include <Eigen/Dense>

#include <algorithm>
#include <cmath>

#include "learning/ranking/adam.hpp"

namespace blendspace::curation {
namespace {

constexpr int inputs = pair_feature_count;
constexpr int hidden = 32;
constexpr int batch = 128;
constexpr Index network_steps = 6'000;
constexpr Index linear_steps = 1'500;
constexpr int linear_rounds = 4;
constexpr float adam_rate = 0.01F;
constexpr float weight_decay = 3e-4F;
/// A larger base is expected to have more duplicates, as if it were one base for so many entries.
constexpr double entries_of_small_base = 20'000;
/// The shares of the planted pairs at whose scores the real ones are counted.
constexpr std::array tried_shares{0.05, 0.1, 0.2, 0.35, 0.5};

/// For each kinship and overlap. Real pairs of kindred names seldom say as much alike as planted
/// ones, so there the count would be too low. `tests/bench/curator.py` says what these were chosen
/// on.
struct Expectation {
  double least_tried_share;
  /// At a smaller share, a few duplicates may well have no pair that passes.
  double least_firm_share;
  /// At least this share of the real candidates are taken to be duplicates.
  double share_of_real;
  /// And at least so many, counted from both sides, so that a lone pair can be found.
  double least_count;
};
/// A row for each kinship.
// clang-format off
constexpr std::array<Expectation, kinship_count * overlap_count> expectations{
    {{0, 0, 0, 0.25},    {0, 0.2, 0, 2},        {0, 0, 0, 0.5},
     {0.5, 0.5, 0.2, 1}, {0.5, 0.5, 0.05, 4},   {0.5, 0.5, 0.02, 8},
     {0.5, 0.5, 0.05, 0.5}, {0.35, 0.35, 0.005, 2}, {0.2, 0.2, 0, 2}}};
// clang-format on

constexpr std::array saved_paths{"/judge/means", "/judge/scales", "/judge/weights",
                                 "/judge/priors"};

/// One hidden layer, beside which the inputs reach the outputs directly. The last input is 1.
template <class Number>
struct Layers {
  template <int Rows, int Columns>
  using Map = Eigen::Map<
      std::conditional_t<std::is_const_v<Number>, const Eigen::Matrix<float, Rows, Columns>,
                         Eigen::Matrix<float, Rows, Columns>>>;
  static constexpr std::size_t size =
      (hidden + overlap_count) * (inputs + 1) + overlap_count * hidden;

  explicit Layers(Number* numbers)
      : first(numbers),
        direct(numbers + first.size()),
        last(numbers + first.size() + direct.size()) {}

  Map<hidden, inputs + 1> first;
  Map<overlap_count, inputs + 1> direct;
  Map<overlap_count, hidden> last;
};

using Inputs = Eigen::Matrix<float, inputs + 1, 1>;

Inputs inputs_of(const PairFeatures& features, std::span<const float> means,
                 std::span<const float> scales) {
  const std::array numbers = numbers_of(features);
  Inputs found = Inputs::Ones();
  for (int i = 0; i < inputs; ++i) found[i] = (numbers[i] - means[i]) * scales[i];
  return found;
}

std::size_t stratum_of(Kinship kinship, int overlap) {
  return static_cast<std::size_t>(kinship) * overlap_count + overlap;
}

/// The fewest and the most real pairs that are like the planted ones. Both lists descend.
std::pair<double, double> count_like(std::span<const float> planted, std::span<const float> real,
                                     const Expectation& expected) {
  double fewest = std::numeric_limits<double>::max();
  double most = fewest;
  for (const double share : tried_shares) {
    if (share < expected.least_tried_share) continue;
    const float bar =
        planted[static_cast<std::size_t>(share * static_cast<double>(planted.size()))];
    const auto above =
        static_cast<double>(std::ranges::upper_bound(real, bar, std::greater()) - real.begin());
    // Each pair is there from both its sides.
    const double deviation = std::sqrt(2 * above);
    if (share >= expected.least_firm_share) fewest = std::min(fewest, (above - deviation) / share);
    most = std::min(most, (above + deviation + 2) / share);
  }
  return {std::min(fewest, most), most};
}

}  // namespace

PairJudge::PairJudge(const PairExamples& examples, std::uint64_t seed)
    : weights_(Layers<float>::size, 0.0F), priors_(kinship_count * overlap_count, 0.0F) {
  standardise(examples);
  if (examples.all.empty()) return;
  Random random(seed);
  std::vector<float> shares(examples.all.size(), 1.0F);
  // Hidden units that start at 0 stay there, so these rounds are linear.
  for (int round = 0; round < linear_rounds; ++round) {
    train(examples, shares, linear_steps, random.next());
    estimate_counts(examples);
    for (std::size_t e = 0; e < shares.size(); ++e) {
      if (examples.all[e].overlap == PairExample::real)
        shares[e] = 1 / (1 + std::exp(log_odds(examples.all[e].compared)));
    }
  }
  for (float& weight : std::span(weights_).first(std::size_t{hidden} * (inputs + 1)))
    weight = static_cast<float>((2 * random.uniform() - 1) / std::sqrt(inputs));
  train(examples, shares, network_steps, random.next());
}

PairJudge::PairJudge(const parallel::ArraySource& saved) {
  for (auto path = saved_paths.begin();
       std::vector<float> * numbers : {&means_, &scales_, &weights_, &priors_}) {
    const Buffer<float> read = saved.read<float>(*path++);
    numbers->assign(read.begin(), read.end());
  }
}

bool PairJudge::is_in(const parallel::ArraySource& saved) { return saved.has(saved_paths.front()); }

void PairJudge::save(parallel::ArraySink& sink) const {
  for (auto path = saved_paths.begin();
       const std::vector<float>* numbers : {&means_, &scales_, &weights_, &priors_})
    sink.write_once(*path++, *numbers);
}

void PairJudge::standardise(const PairExamples& examples) {
  // A feature that hardly varies must not become huge where it does.
  constexpr double least_spread = 0.15;
  for (int i = 0; i < inputs; ++i) {
    double sum = 0;
    double real = 0;
    for (const PairExample& each : examples.all) {
      if (each.overlap != PairExample::real) continue;
      sum += numbers_of(each.compared.features)[i];
      ++real;
    }
    means_.push_back(static_cast<float>(sum / std::max(1.0, real)));
    double squares = 0;
    for (const PairExample& each : examples.all)
      squares += std::pow(numbers_of(each.compared.features)[i] - means_[i], 2);
    const auto count = static_cast<double>(std::max<std::size_t>(1, examples.all.size()));
    scales_.push_back(static_cast<float>(1 / std::max(least_spread, std::sqrt(squares / count))));
  }
}

/// A softmax over the overlaps and `real`, whose score is 0. An example counts by its share.
void PairJudge::train(const PairExamples& examples, std::span<const float> shares, Index steps,
                      std::uint64_t seed) {
  Random random(seed);
  learning::Adam adam(weights_.size());
  std::vector<float> gradient(weights_.size());
  const Layers<const float> layers(weights_.data());
  Layers<float> slopes(gradient.data());
  Eigen::MatrixXf in(inputs + 1, batch);
  std::array<std::size_t, batch> drawn{};
  for (Index step = 0; step < steps; ++step) {
    for (int b = 0; b < batch; ++b) {
      drawn[b] = random.below(examples.all.size());
      in.col(b) = inputs_of(examples.all[drawn[b]].compared.features, means_, scales_);
    }
    const Eigen::MatrixXf units = (layers.first * in).cwiseMax(0);
    Eigen::MatrixXf errors = layers.direct * in + layers.last * units;
    for (int b = 0; b < batch; ++b) {
      const float peak = std::max(0.0F, errors.col(b).maxCoeff());
      errors.col(b) = (errors.col(b).array() - peak).exp();
      errors.col(b) /= errors.col(b).sum() + std::exp(-peak);
      if (const int overlap = examples.all[drawn[b]].overlap; overlap != PairExample::real)
        errors(overlap, b) -= 1;
      errors.col(b) *= shares[drawn[b]] / batch;
    }
    const Eigen::MatrixXf inner = (units.array() > 0).select(layers.last.transpose() * errors, 0);
    slopes.last = errors * units.transpose() + weight_decay * layers.last;
    slopes.first = inner * in.transpose() + weight_decay * layers.first;
    slopes.direct = errors * in.transpose();
    slopes.direct.leftCols<inputs>() += weight_decay * layers.direct.leftCols<inputs>();
    adam.step(gradient, adam_rate * static_cast<float>(steps - step) / static_cast<float>(steps),
              weights_);
  }
}

void PairJudge::estimate_counts(const PairExamples& examples) {
  std::vector<std::vector<float>> planted(priors_.size());
  std::vector<std::vector<float>> real(priors_.size());
  // What the present confidences add up to.
  std::vector<double> believed(priors_.size(), 0.0);
  for (const auto& [key, overlap, compared] : examples.all) {
    const Ratios ratios = log_ratios(compared.features);
    const bool counts_as_real =
        overlap == PairExample::real &&
        (compared.kinship() != Kinship::unlike || compared.is_beyond_chance);
    const double all_odds = counts_as_real ? std::exp(double{log_odds(compared)}) : 0;
    for (int o = 0; o < overlap_count; ++o) {
      const std::size_t stratum = stratum_of(compared.kinship(), o);
      if (overlap == o) planted[stratum].push_back(ratios[o]);
      if (!counts_as_real) continue;
      real[stratum].push_back(ratios[o]);
      believed[stratum] += priors_[stratum] * std::exp(double{ratios[o]}) / (1 + all_odds);
    }
  }
  const double bases =
      std::max(examples.sampled_share, examples.sampled_entries / entries_of_small_base);
  for (std::size_t s = 0; s < priors_.size(); ++s) {
    if (planted[s].empty()) continue;
    std::ranges::sort(planted[s], std::greater());
    std::ranges::sort(real[s], std::greater());
    const Expectation& expected = expectations.at(s);
    const auto [fewest, most] = count_like(planted[s], real[s], expected);
    const double count =
        std::max({fewest, std::min(most, believed[s]), expected.least_count * bases,
                  expected.share_of_real * static_cast<double>(real[s].size())});
    priors_[s] = static_cast<float>(count / static_cast<double>(planted[s].size()));
  }
}

PairJudge::Ratios PairJudge::log_ratios(const PairFeatures& features) const {
  const Layers<const float> layers(weights_.data());
  const Inputs in = inputs_of(features, means_, scales_);
  const Eigen::Vector3f out = layers.direct * in + layers.last * (layers.first * in).cwiseMax(0);
  return {out[0], out[1], out[2]};
}

float PairJudge::log_odds(const PairComparison& compared) const {
  constexpr double least_odds = 1e-12;
  const Ratios ratios = log_ratios(compared.features);
  double odds = least_odds;
  for (int o = 0; o < overlap_count; ++o)
    odds += priors_[stratum_of(compared.kinship(), o)] * std::exp(static_cast<double>(ratios[o]));
  return static_cast<float>(std::log(odds));
}

}  // namespace blendspace::curation
