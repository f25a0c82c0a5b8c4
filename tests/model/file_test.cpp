#include <gtest/gtest.h>

#include <numeric>

#include "core/error.hpp"
#include "model/category_tree.hpp"
#include "model/layout.hpp"
#include "model/packed_text.hpp"
#include "model/serial_writer.hpp"
#include "support/files.hpp"

namespace blendspace::model {
namespace {

class WrittenFile : public ::testing::Test {
 protected:
  /// 0, 1, 2 and so on, in three pieces of 64 kB and a bit.
  void write_numbers() const {
    std::vector<Index> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    SerialWriter writer(path);
    SerialWriter::Rows& rows = writer.create("/numbers", Element::int64, count);
    rows.append(numbers.data(), 5);
    rows.append(&numbers[5], count - 5);
    writer.commit();
  }

  static constexpr Index count = 3 * 8192 + 10;
  testing::ScratchFolder folder;
  std::string path = folder.path() / "f.h5";
};

TEST_F(WrittenFile, GivesBackItsRowsInAnyType) {
  write_numbers();
  const File file(path);
  const Array<Index> mapped(file, "/numbers");
  EXPECT_EQ(mapped.size(), count);
  EXPECT_EQ(mapped[count - 1], count - 1);
  EXPECT_EQ(mapped.lower_bound(8200), 8200);
  Cursor<double> converted(file.dataset("/numbers"));
  EXPECT_EQ(*converted.row(8192), 8192.0);
  EXPECT_THROW(mapped[count], Damaged);
}

TEST_F(WrittenFile, RefusesTheDamagedPieceAndNoOther) {
  write_numbers();
  std::string bytes = testing::read_file(path);
  bytes[File(path).dataset("/numbers").offset_as(Element::int64) + 9000 * sizeof(Index)] ^= 1;
  testing::write_file(path, bytes);
  const File file(path);
  const Array<Index> numbers(file, "/numbers");
  EXPECT_EQ(numbers[8191], 8191);
  EXPECT_THROW(numbers[8192], Damaged);
  EXPECT_EQ(numbers[16384], 16384);
  EXPECT_THROW(file.verify(), Damaged);
}

TEST_F(WrittenFile, LeavesNothingWithoutACommit) {
  SerialWriter(path).create("/numbers", Element::int64, 1);
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST_F(WrittenFile, IsRefusedAsAModelIfItsFormatIsNewer) {
  const auto require_version = [&](int version) {
    SerialWriter writer(path);
    writer.attribute("format", std::string("blendspace"));
    writer.attribute("format_version", version);
    writer.commit();
    require_model(File(path));
  };
  EXPECT_NO_THROW(require_version(1));
  EXPECT_NO_THROW(require_version(format_version));
  EXPECT_THROW(require_version(format_version + 1), InputError);
}

TEST_F(WrittenFile, UnpacksDocumentsFromAnyBlockInAnyOrder) {
  const std::string first = packed("A\nant\nbee");
  const std::string frames = first + packed("C\ncat");
  SerialWriter writer(path);
  const auto write = [&](const char* name, const std::vector<Index>& numbers) {
    writer.create(std::string("/text/0/") + name, Element::int64, std::ssize(numbers))
        .append(numbers.data(), std::ssize(numbers));
  };
  write("offsets", {0, 5, 9, 14});
  write("block_offsets", {0, 9, 14});
  write("blocks/offsets", {0, std::ssize(first), std::ssize(frames)});
  writer.create("/text/0/blocks/bytes", Element::uint8, std::ssize(frames))
      .append(frames.data(), std::ssize(frames));
  writer.commit();

  const File file(path);
  PackedText text(file, 0);
  EXPECT_EQ(text.document(2), "C\ncat");
  EXPECT_EQ(text.document(0), "A\nant");
  EXPECT_EQ(text.document(1), "\nbee");
}

TEST(Layout, SpellsFeaturesAsTheManualDoes) {
  EXPECT_EQ(readable("dog\tIsA\t"), "dog IsA _");
  EXPECT_EQ(named_part("\t\tdog"), "dog");
  EXPECT_EQ(feature_slot(3, Side::end), 6 + 2 * 3 + 1);
}

TEST(CategoryTree, SplitsAListButNotALabelWithAComma) {
  CategoryTree tree{.ids = {"a", "b", "c"},
                    .names = {"Art", "Rings, fields", "Codes"},
                    .parents = {{}, {0}, {0, 1}}};
  tree.index_names();
  EXPECT_EQ(tree.labels_in(list_mark + std::string("Rings, fields; c, x")),
            (std::vector<std::string>{"Rings, fields", "c", "x"}));
  EXPECT_EQ(tree.find("Codes"), 2);
  EXPECT_EQ(tree.lineage(2), (std::vector<Index>{2, 0, 1}));
}

}  // namespace
}  // namespace blendspace::model
