#include "core/error.hpp"
#include "core/fast_math.hpp"
#include "core/interner.hpp"
#include "core/pending_file.hpp"
#include "core/strings.hpp"
#include "support/files.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <numbers>

namespace blendspace {

TEST(FastMath, AgreesWithTheStandardLibrary) {
  for (int i = -300; i <= 300; ++i) {
    const float x = static_cast<float>(i) / 7;
    EXPECT_NEAR(simd::exp(x) / std::exp(x), 1, 1e-5);
    EXPECT_NEAR(simd::log(std::exp(x)), x, 1e-5);
  }
}

TEST(FastMath, ExpDigammaHasItsKnownValues) {
  double digamma = -std::numbers::egamma;
  EXPECT_NEAR(simd::exp_digamma(0.5F) / std::exp(digamma - 2 * std::numbers::ln2), 1, 2e-5);
  for (int n = 1; n < 200; digamma += 1.0 / n++)
    EXPECT_NEAR(simd::exp_digamma(static_cast<float>(n)) / std::exp(digamma), 1, 1e-5);
}

TEST(Strings, NumbersAreWholeAndFinite) {
  EXPECT_EQ(parse_number("+2.5"), 2.5);
  EXPECT_EQ(parse_integer("3e9"), 3'000'000'000);
  for (const char* text : {"", "1x", "nan", "inf", "1e999"})
    EXPECT_FALSE(parse_number(text)) << text;
  EXPECT_FALSE(parse_integer("2.5"));
}

TEST(Interner, TellsApartStringsThatDifferInOneByte) {
  Interner interner;
  LocalIndex next = 0;
  for (std::size_t size = 0; size < 20; ++size) {
    for (std::size_t changed = 0; changed <= size; ++changed) {
      std::string text(size, '\0');
      if (changed < size) text[changed] = 'x';
      EXPECT_EQ(interner.add(text), std::pair(next, true));
      EXPECT_EQ(interner.find(text), next++);
    }
  }
}

TEST(PendingFile, LeavesTheOldFileUntilCommitted) {
  const testing::ScratchFolder folder;
  const auto path = folder.path() / "file";
  testing::write_file(path, "old");
  testing::write_file(PendingFile(path).path(), "abandoned");
  EXPECT_EQ(testing::read_file(path), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
  write_whole_file(path, "new");
  EXPECT_EQ(testing::read_file(path), "new");
  EXPECT_THROW(PendingFile(folder.path() / "missing/file"), InputError);
}

}  // namespace blendspace
