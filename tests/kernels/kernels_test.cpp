#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "core/panel_kernels.hpp"
#include "core/product.hpp"
#include "core/random.hpp"
#include "core/simd.hpp"
#include "svd/block/packed_lines.hpp"

namespace blendspace {
namespace {

using simd::lanes;
constexpr std::size_t tile_size = std::size_t{lanes} * lanes;

template <class T>
class Kernels : public ::testing::Test {
 protected:
  static constexpr double rounding = 200 * std::numeric_limits<T>::epsilon();

  std::vector<T> numbers(std::size_t count) {
    std::vector<T> all(count);
    for (T& x : all) x = static_cast<T>(random.uniform() - 0.5);
    return all;
  }

  Random random{1};
};

using Precisions = ::testing::Types<float, double>;
TYPED_TEST_SUITE(Kernels, Precisions);

/// None, less than a tile of registers, a run exactly, and some runs with a rest.
constexpr std::size_t row_counts[] = {0, 5, 192, 607};

TYPED_TEST(Kernels, InnerProductsAreThoseOfPlainLoops) {
  using T = TypeParam;
  for (const std::size_t rows : row_counts) {
    for (const std::size_t count : {1, 2, 5}) {
      const std::vector<T> left = this->numbers(count * rows * lanes);
      const std::vector<T> right = this->numbers(rows * lanes);
      std::vector<const T*> panels(count);
      for (std::size_t p = 0; p < count; ++p) panels[p] = left.data() + p * rows * lanes;
      std::vector<double> sums(count * tile_size, 1.0);
      simd::add_inner_products<T>(panels, right.data(), rows, sums.data());
      for (std::size_t at = 0; at < sums.size(); ++at) {
        double expected = 1;
        for (std::size_t i = 0; i < rows; ++i) {
          expected += double{right[i * lanes + at / lanes % lanes]} *
                      panels[at / tile_size][i * lanes + at % lanes];
        }
        ASSERT_NEAR(sums[at], expected, this->rounding) << rows << " rows, " << at;
      }
    }
  }
}

TYPED_TEST(Kernels, PanelsAreMixedInPlaceWhicheverTilesAreZero) {
  using T = TypeParam;
  constexpr std::size_t inputs = 4;
  for (const std::size_t rows : row_counts) {
    for (const std::size_t outputs : {1, 2, 3}) {
      const bool adds = this->random.below(2) == 0;
      const std::size_t size = rows * lanes;
      const std::vector<T> before = this->numbers(inputs * size);
      std::vector<T> tiles = this->numbers(outputs * inputs * tile_size);
      for (std::size_t t = 0; t < outputs * inputs; ++t) {
        if (this->random.below(3) == 0) std::fill_n(&tiles[t * tile_size], tile_size, T{0});
      }
      std::vector<T> after = before;
      std::vector<T*> panels(inputs);
      for (std::size_t p = 0; p < inputs; ++p) panels[p] = after.data() + p * size;
      const std::vector<const T*> sources(panels.begin(), panels.end());
      simd::mix_panels<T>(sources, tiles.data(), std::span(panels).first(outputs), rows, adds);
      for (std::size_t at = 0; at < outputs * size; ++at) {
        double expected = adds ? before[at] : 0;
        for (std::size_t j = 0; j < inputs * lanes; ++j) {
          expected += double{before[j / lanes * size + at % size / lanes * lanes + j % lanes]} *
                      tiles[at / size * inputs * tile_size + j * lanes + at % lanes];
        }
        ASSERT_NEAR(after[at], expected, this->rounding) << rows << " rows, " << at;
      }
    }
  }
}

/// Leaders of 2 to 1,500 cells, each with up to three followers.
template <class T>
svd::SparseLines<T> families(Random& random, LocalIndex coordinates) {
  svd::SparseLines<T> lines;
  const auto add = [&](const std::vector<LocalIndex>& members) {
    for (const LocalIndex at : members)
      lines.cells.push_back(
          {at, static_cast<T>((random.uniform() - 0.5) / std::sqrt(members.size()))});
    lines.starts.push_back(lines.cells.size());
  };
  for (LocalIndex family = 0; family < 400; ++family) {
    std::vector<LocalIndex> leader(family % 100 == 0 ? 1500 : 2 + family % 30);
    const auto first = static_cast<LocalIndex>(random.below(coordinates - leader.size()));
    std::iota(leader.begin(), leader.end(), first);
    add(leader);
    for (std::uint64_t followers = random.below(4); followers > 0; --followers) {
      std::vector<LocalIndex> follower = leader;
      std::erase_if(follower,
                    [&](LocalIndex at) { return at > first + 1 && random.below(2) == 0; });
      add(follower);
    }
  }
  return lines;
}

TYPED_TEST(Kernels, TheSparseProductIsThatOfPlainLoops) {
  using T = TypeParam;
  constexpr LocalIndex coordinates = 2000;
  constexpr T scale = 3;
  const svd::SparseLines<T> lines = families<T>(this->random, coordinates);
  Buffer<LocalIndex> places(coordinates);
  for (LocalIndex at = 0; at < coordinates; ++at) places[at] = scattered(at, coordinates);
  // Some followers are taken without their leaders, as where lines wait for the network.
  std::vector<LocalIndex> chosen(lines.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  std::erase_if(chosen, [&](LocalIndex /*line*/) { return this->random.below(10) == 0; });

  const std::vector<T> x = this->numbers(std::size_t{coordinates} * lanes);
  std::vector<T> y = this->numbers(x.size());
  std::vector<double> expected(y.begin(), y.end());
  for (const LocalIndex line : chosen) {
    for (int l = 0; l < lanes; ++l) {
      double sum = 0;
      for (const auto& [at, value] : lines[line]) sum += double{value} * x[places[at] * lanes + l];
      for (const auto& [at, value] : lines[line])
        expected[places[at] * lanes + l] += scale * sum * value;
    }
  }
  const svd::PackedLines<T> packed(lines, svd::find_followers(lines, coordinates), chosen, places,
                                   svd::count_uses(lines, coordinates));
  packed.add_product(x.data(), y.data(), scale);
  for (std::size_t at = 0; at < y.size(); ++at)
    ASSERT_NEAR(y[at], expected[at], this->rounding) << at;
}

using Float32Kernels = Kernels<float>;

TEST_F(Float32Kernels, MatricesAreMultipliedWhateverTheirStrides) {
  constexpr std::size_t rows = 23;
  constexpr std::size_t depth = 150;
  constexpr std::size_t columns = 71;
  const std::vector<float> a = numbers(rows * depth);
  const std::vector<float> b = numbers(depth * columns);
  for (const bool turned : {false, true}) {
    using simd::MatrixView;
    const MatrixView left =
        turned ? MatrixView(a.data(), depth, rows).transposed() : MatrixView(a.data(), rows, depth);
    const MatrixView right = turned ? MatrixView(b.data(), columns, depth).transposed()
                                    : MatrixView(b.data(), depth, columns);
    std::vector<float> product(rows * columns);
    simd::multiply(left, right, product.data());
    for (std::size_t at = 0; at < product.size(); ++at) {
      double expected = 0;
      for (std::size_t k = 0; k < depth; ++k) {
        expected += double{a[at / columns * left.row_stride + k * left.column_stride]} *
                    b[k * right.row_stride + at % columns * right.column_stride];
      }
      ASSERT_NEAR(product[at], expected, rounding) << at;
    }
  }
}

TEST_F(Float32Kernels, LanesWidenRoundAndAddUp) {
  const std::vector<float> a = numbers(3 * std::size_t{lanes});
  const std::vector<float> b = numbers(a.size());
  simd::dispatch([&](auto width) {
    EXPECT_NEAR(simd::dot(width, a.data(), b.data(), a.size()),
                std::inner_product(a.begin(), a.end(), b.begin(), 0.0), rounding);
    double thirds[lanes];
    (1.0 / 3 * simd::Lanes<double, width>::load(a.data())).rounded().store(thirds);
    for (int l = 0; l < lanes; ++l) EXPECT_EQ(thirds[l], static_cast<float>(1.0 / 3 * a[l]));
  });
}

}  // namespace
}  // namespace blendspace
