#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>

#include "core/product.hpp"
#include "learning/ranking/calibration.hpp"
#include "learning/ranking/loss.hpp"
#include "predict/factor_loss.hpp"

namespace blendspace::learning {
namespace {

std::vector<float> random_numbers(std::size_t count, std::uint64_t seed, double size = 1) {
  Random random(seed);
  std::vector<float> numbers(count);
  for (float& number : numbers) number = static_cast<float>(size * (2 * random.uniform() - 1));
  return numbers;
}

/// The central difference of `loss` by one number.
template <class Loss>
double slope_at(float& number, float step, Loss loss) {
  const float kept = number;
  number = kept + step;
  const double above = loss();
  number = kept - step;
  const double below = loss();
  number = kept;
  return (above - below) / (2 * step);
}

TEST(Product, EqualsPlainSumsForAnyShapeAndStride) {
  Random random(1);
  for (int trial = 0; trial < 24; ++trial) {
    const std::size_t rows = 1 + random.below(20);
    const std::size_t depth = 1 + random.below(280);
    const std::size_t columns = 1 + random.below(140);
    const std::vector<float> left = random_numbers(rows * depth, trial);
    const std::vector<float> right = random_numbers(depth * columns, ~trial);
    const auto view = [](const std::vector<float>& values, std::size_t m, std::size_t n,
                         bool by_columns) {
      return by_columns ? simd::MatrixView(values.data(), n, m).transposed()
                        : simd::MatrixView(values.data(), m, n);
    };
    const simd::MatrixView a = view(left, rows, depth, trial % 2 == 1);
    const simd::MatrixView b = view(right, depth, columns, trial % 4 > 1);
    std::vector<float> product(rows * columns, 7.0F);
    multiply(a, b, product.data());
    double worst = 0;
    for (std::size_t cell = 0; cell < product.size(); ++cell) {
      double sum = 0;
      for (std::size_t k = 0; k < depth; ++k)
        sum += left[cell / columns * a.row_stride + k * a.column_stride] *
               right[k * b.row_stride + cell % columns * b.column_stride];
      worst = std::max(worst, std::abs(sum - product[cell]));
    }
    EXPECT_LT(worst, 1e-4) << trial;
  }
}

using predict::FactorLoss;
using predict::Group;

class FactorLossTest : public testing::Test {
 protected:
  static constexpr std::size_t width = 16;
  static constexpr std::uint32_t first_negative = 2;
  static constexpr std::uint32_t negative_count = 6;
  static constexpr FactorLoss::Settings settings{width, 0.05F, 0.3F};

  /// The loss as the manual states it, in complex numbers of double precision.
  double plain_loss() const {
    const auto entry = [](const std::vector<float>& all, std::size_t row, std::size_t i) {
      return std::complex<double>(all[row * width + i], all[row * width + width / 2 + i]);
    };
    const auto score = [&](std::size_t start, std::size_t relation, std::size_t end) {
      double sum = 0;
      for (std::size_t i = 0; i < width / 2; ++i)
        sum += (entry(concepts, start, i) * entry(operators, relation, i) *
                std::conj(entry(concepts, end, i)))
                   .real();
      return sum;
    };
    double loss = 0;
    for (const auto& [start, relation, end, weight] : group.members) {
      const double own = score(start, relation, end);
      std::array<double, 3> negatives{};
      for (std::uint32_t negative = first_negative; negative < first_negative + negative_count;
           ++negative) {
        if (negative == start || negative == end) continue;
        negatives[0] +=
            std::exp(score(start, relation, negative) + offsets[negative] - own - offsets[end]);
        negatives[1] +=
            std::exp(score(negative, relation, end) + offsets[negative] - own - offsets[start]);
      }
      for (std::uint32_t negative = 0; negative < 3; ++negative)
        negatives[2] += negative == relation ? 0 : std::exp(score(start, negative, end) - own);
      for (std::size_t contest = 0; contest < negatives.size(); ++contest) {
        const double share = 1 / (1 + negatives[contest]);
        loss += std::abs(weight) * (contest == 2 ? settings.relation_weight : 1) *
                (weight > 0 ? -std::log(share) : std::log1p(1000 * share));
      }
      for (std::size_t i = 0; i < width / 2; ++i) {
        for (const auto number :
             {entry(concepts, start, i), entry(operators, relation, i), entry(concepts, end, i)})
          loss += settings.penalty * std::abs(weight) * std::pow(std::abs(number), 3);
      }
    }
    return loss;
  }

  std::vector<float> concepts = random_numbers(9 * width, 1);
  std::vector<float> operators = random_numbers(3 * width, 2);
  std::vector<float> offsets = random_numbers(9, 3);
  // It has a denial, a loop, and answers that are among the negatives.
  Group group{{{0, 0, 1, 1}, {1, 2, 4, 0.5F}, {5, 1, 0, -2}, {3, 0, 3, 1}}};
};

TEST_F(FactorLossTest, HasTheStatedValueAndItsFiniteDifferences) {
  std::vector<float> by_concepts(concepts.size(), 0.0F);
  std::vector<float> by_operators(operators.size(), 0.0F);
  const std::vector<float> none(3, 0.0F);

  const double loss = FactorLoss(settings).add(
      group,
      {{concepts.data(), by_concepts.data()}, offsets.data(), first_negative, negative_count},
      {{operators.data(), by_operators.data()}, none.data(), 0, 3});

  EXPECT_NEAR(loss, plain_loss(), 1e-3);
  const auto plain = [&] { return plain_loss(); };
  for (std::size_t i = 0; i < concepts.size(); ++i)
    EXPECT_NEAR(by_concepts[i], slope_at(concepts[i], 1e-3F, plain), 2e-3) << i;
  for (std::size_t i = 0; i < operators.size(); ++i)
    EXPECT_NEAR(by_operators[i], slope_at(operators[i], 1e-3F, plain), 2e-3) << i;
}

TEST(RankerLoss, HasItsFiniteDifferences) {
  predict::Ranker ranker{{0, 5, 40, 41, 90},
                         std::vector(5, predict::Ranker::Scale{-1, 1, 0.1F, 2})};
  ranker.weights = random_numbers(ranker.layout().bias_of(2), 4, 0.2);
  std::uint64_t seed = 0;
  const auto a_case = [&](Case::Role role, Relation relation, float count) {
    predict::Evidence row{};
    std::ranges::copy(random_numbers(row.size(), ++seed), row.begin());
    return Case(role, relation, count, row);
  };
  using enum Case::Role;
  const Example question{0,
                         {},
                         2,
                         {a_case(answer, 0, 2), a_case(negative, 0, 1), a_case(negative, 0, 5),
                          a_case(false_triple, 1, 0.5F)}};
  const Example denial{1, {}, 1, {a_case(false_triple, 1, 1)}};
  const std::array examples{&question, &denial};
  RankerLoss loss;
  const auto measured = [&] {
    loss.score(ranker, examples);
    return loss.measure(examples);
  };
  measured();
  std::vector<float> gradient;
  loss.differentiate(ranker, gradient);

  // A step may cross the kink of a unit, so the errors are judged together.
  double errors = 0;
  double squares = 0;
  for (std::size_t i = 0; i < gradient.size(); i += i < ranker.layout().second_bias ? 17 : 1) {
    const double slope = slope_at(ranker.weights[i], 1e-3F, measured);
    errors += (gradient[i] - slope) * (gradient[i] - slope);
    squares += slope * slope;
  }
  EXPECT_LT(std::sqrt(errors / squares), 0.02);
}

/// Outcomes on a grid, each as true as the curve says, dealt out to the ranks.
std::vector<Outcome> following(const predict::Calibration& curve) {
  const auto comm = parallel::Comm::world();
  std::vector<Outcome> outcomes;
  for (int i = comm.rank(); i < 1200; i += comm.size()) {
    const predict::Verdict verdict{static_cast<float>(i % 40) / 4 - 5, static_cast<float>(i % 7),
                                   static_cast<float>(i % 3)};
    const double logit = curve.slope * verdict.score + curve.offset +
                         curve.per_log_degree * verdict.log_degrees +
                         curve.per_stand_in * verdict.stand_ins;
    outcomes.push_back({verdict, static_cast<float>(1 / (1 + std::exp(-logit))), 1});
  }
  return outcomes;
}

TEST(Calibration, RecoversAPlantedCurve) {
  const predict::Calibration found =
      calibrate(parallel::Comm::world(), following({0.8F, 1.5F, -0.6F, 0.4F}));
  EXPECT_NEAR(found.slope, 0.8, 0.01);
  EXPECT_NEAR(found.offset, 1.5, 0.01);
  EXPECT_NEAR(found.per_log_degree, -0.6, 0.01);
  EXPECT_NEAR(found.per_stand_in, 0.4, 0.01);
}

TEST(Calibration, KeepsTheOrderOfScoresUnlessFameMatters) {
  const predict::Calibration found =
      calibrate(parallel::Comm::world(), following({0.8F, 0, 0.01F, 0}));
  EXPECT_NEAR(found.slope, 0.8, 0.01);
  EXPECT_EQ(found.per_log_degree, 0);
  EXPECT_GT(calibrate(parallel::Comm::world(), following({-1, 0, 0, 0})).slope, 0);
}

}  // namespace
}  // namespace blendspace::learning
