#include "svd/block/gram.hpp"

#include <gtest/gtest.h>

#include <array>

#include "core/simd.hpp"

namespace blendspace::svd {
namespace {

/// A column for each pair of `others` rows, with ones in those two and in row 0.
linalg::ColumnMatrix hub_with_pairs(LocalIndex others) {
  const auto comm = parallel::Comm::world();
  linalg::ColumnMatrix matrix{comm, parallel::Partition::even(comm, others + 1),
                              parallel::Partition::even(comm, Index{others} * (others - 1) / 2)};
  for (Index i = 0; i <= others; ++i) matrix.touched_rows.push_back(i);
  Index column = 0;
  for (LocalIndex a = 1; a <= others; ++a) {
    for (LocalIndex b = a + 1; b <= others; ++b, ++column) {
      if (column < matrix.columns.begin() || column >= matrix.columns.end()) continue;
      for (const LocalIndex row : {LocalIndex{0}, a, b}) {
        matrix.cell_rows.push_back(row);
        matrix.values.push_back(1);
      }
      matrix.starts.push_back(matrix.values.size());
    }
  }
  return matrix;
}

TEST(Gram, AHubOfAMillionLinesKeepsItsDigits) {
  constexpr LocalIndex others = 1500;
  constexpr float entry = 0.1F;
  linalg::start_petsc(parallel::Comm::world(), {});
  const TallMatrix matrix(hub_with_pairs(others), linalg::Centring::none);
  Gram<float> gram(matrix);
  const Panel<float> image = gram.natural(gram.polynomial(
      Panel<float>(gram.rows() * simd::lanes, entry), std::array{0.0}, matrix.unit * matrix.unit));
  for (std::size_t i = 0; i < gram.rows(); ++i) {
    const bool is_hub = matrix.coordinates.begin() + i == 0;
    const double lines = is_hub ? others * (others - 1) / 2.0 : others - 1;
    EXPECT_NEAR(image[i * simd::lanes] / (3 * entry * lines), 1, 1e-4) << i;
  }
}

}  // namespace
}  // namespace blendspace::svd
