#include "core/error.hpp"
#include "core/fast_math.hpp"
#include "core/interner.hpp"
#include "core/memory.hpp"
#include "core/output_file.hpp"
#include "core/pending_file.hpp"
#include "core/printable.hpp"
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

TEST(PendingFile, RemovesWhatAKilledRunLeftAndNothingElse) {
  const testing::ScratchFolder folder;
  const auto at = [&](const char* name) { return folder.path() / name; };
  const PendingFile running(at("m.h5"));
  for (const char* name : {"m.h5.0123abcd.partial", "m.h5.0123abcd.partial.lock",
                           "m.h5.4567cdef.partial", "m.h5.mybackup.partial"})
    testing::write_file(at(name), "");
  remove_abandoned(at("m.h5"));
  EXPECT_TRUE(exists(running.path()));
  EXPECT_TRUE(exists(at("m.h5.mybackup.partial")));
  EXPECT_FALSE(exists(at("m.h5.0123abcd.partial")));
  EXPECT_FALSE(exists(at("m.h5.0123abcd.partial.lock")));
  EXPECT_FALSE(exists(at("m.h5.4567cdef.partial")));
}

TEST(PendingFile, HoldsNoLockOnTheFileThatIsWritten) {
  const testing::ScratchFolder folder;
  EXPECT_TRUE(FileLock::is_surely_free(PendingFile(folder.path() / "m.h5").path()));
}

TEST(Printable, EscapesWhatWouldSteerATerminal) {
  EXPECT_EQ(printable("a\x1b[2J\n\xc2\x9b\xe2\x80\xae\x9b caf\xc3\xa9"),
            "a\\x1b[2J\\n\\u009b\\u202e\\x9b caf\xc3\xa9");
  EXPECT_EQ(with_wide_controls_restored("\\u009b \\u00e9"), "\xc2\x9b \\u00e9");
  EXPECT_EQ(utf8_of(0x1F600) + utf8_of(0x20AC) + utf8_of(0xE9), "\U0001F600\u20AC\u00E9");
}

TEST(Memory, TheTightestControlGroupCounts) {
  const testing::ScratchFolder root;
  const auto put = [&](const std::string& path, std::string_view text) {
    std::filesystem::create_directories((root.path() / path).parent_path());
    testing::write_file(root.path() / path, text);
  };
  EXPECT_TRUE(std::isinf(control_group_limit(root.path())));
  put("proc/self/cgroup", "0::/job/step/task\n");
  put("sys/fs/cgroup/job/memory.max", "8000000000\n");
  put("sys/fs/cgroup/job/step/memory.max", "9000000000\n");
  put("sys/fs/cgroup/job/step/task/memory.max", "max\n");
  EXPECT_EQ(control_group_limit(root.path()), 8e9);
  put("proc/self/cgroup", "5:cpu,cpuacct:/job\n4:memory:/docker/unseen\n0::/\n");
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "512\n");
  EXPECT_EQ(control_group_limit(root.path()), 512);
}

}  // namespace blendspace
