#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "core/error.hpp"
#include "methods/method.hpp"
#include "model/schema.hpp"
#include "support/blends.hpp"

namespace blendspace::methods {
namespace {

namespace schema = model::schema;

/// Gives every rank all of each array of real numbers.
class GatheringSink : public parallel::ArraySink {
 public:
  using ArraySink::ArraySink;

  void stream(const std::string& path, Element element, Index local_rows, Index width,
              const Producer& produce) override {
    std::vector<double> mine(local_rows * std::max<Index>(1, width));
    std::vector<float> rounded(mine.size());
    const bool is_rounded = element == Element::float32;
    if (local_rows > 0)
      produce(0, local_rows, is_rounded ? static_cast<void*>(rounded.data()) : mine.data());
    if (is_rounded) mine.assign(rounded.begin(), rounded.end());
    arrays[path] = comm().all_gather(mine);
  }

  std::map<std::string, std::vector<double>> arrays;
};

std::map<std::string, std::vector<double>> pca_of(const blend::DenseRows& rows) {
  blend::Blend blend = blend::blend_of_cells(rows);
  blend::Axes axes = make_axes(blend, all_blocks(blend));
  GatheringSink sink(blend.comm);
  parallel::Checkpoints none;
  model::Description description;
  method_for(recipe::Method::pca)
      .run({recipe::Recipe{.rank = 2}, blend, axes, sink, none, description});
  return sink.arrays;
}

void expect_near(const std::vector<double>& actual, const std::vector<double>& expected) {
  EXPECT_EQ(actual.size(), expected.size());
  for (std::size_t i = 0; i < std::min(actual.size(), expected.size()); ++i)
    EXPECT_NEAR(std::abs(actual[i]), expected[i], 1e-5) << i;
}

TEST(Pca, FindsTheAxesOfACrossWhereverItLies) {
  // The arms are ±2 (3, 4) and ±(−4, 3). Centred on 6, one cell is an unstored zero; on 1e9,
  // centring within the solver would cancel all digits.
  for (const double x : {6.0, 1e9}) {
    auto arrays = pca_of({{x + 6, 9}, {x - 6, -7}, {x - 4, 4}, {x + 4, -2}});
    expect_near(arrays[schema::column_means], {x, 1});
    expect_near(arrays[schema::explained_variance], {200.0 / 3, 50.0 / 3});
    expect_near(arrays[schema::explained_variance_ratio], {0.8, 0.2});
    expect_near(arrays[schema::column_factors], {0.6, 0.8, 0.8, 0.6});
  }
}

TEST(Pca, ConstantVariablesAreRefused) {
  EXPECT_THROW(pca_of({{0.1, 7}, {0.1, 7}, {0.1, 7}}), InputError);
}

}  // namespace
}  // namespace blendspace::methods
