#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <limits>
#include <thread>

#include "input/table.hpp"
#include "recorder.hpp"
#include "support/frames.hpp"

namespace blendspace::input {
namespace {

using testing::frame_of;
using testing::texts;

Seen read_frame(Frame frame, const std::string& format = "auto") {
  const auto held = hold(std::move(frame));
  Recorder recorder;
  read_alone({.paths = {held->path()}, .format = format}, recorder);
  return recorder.rows;
}

std::string refusal_of(Frame frame, const std::string& format = "auto") {
  return message_of([&] { read_frame(std::move(frame), format); });
}

template <class T>
std::string label_of(T value) {
  const std::array values{value};
  return Frame{{std::span<const T>(values)}}.texts(1).at(0).at(0);
}

}  // namespace

// As Python's str has them, but for the `.0`.
TEST(Frames, NumbersAreSpeltAsLabels) {
  EXPECT_EQ(label_of(1.0), "1");
  EXPECT_EQ(label_of(-0.0), "0");
  EXPECT_EQ(label_of(0.1F), "0.1");
  EXPECT_EQ(label_of(1e15), "1000000000000000");
  EXPECT_EQ(label_of(-2.2250738585072014e-308), "-2.2250738585072014e-308");
  EXPECT_EQ(label_of(std::numeric_limits<std::uint64_t>::max()), "18446744073709551615");
  EXPECT_EQ(label_of(std::numeric_limits<std::int64_t>::min()), "-9223372036854775808");
  EXPECT_EQ(label_of(true), "True");
  EXPECT_EQ(label_of(std::nan("")), "");
}

TEST(Frames, ColumnsGoByName) {
  const std::array<double, 2> ends{2, 3};
  const std::array<std::int64_t, 2> starts{1, 2};
  const std::array<bool, 2> marks{true, false};
  EXPECT_EQ(
      read_frame(frame_of({std::span(marks), std::span(ends), texts({"r", "s"}), std::span(starts)},
                          {"truth", "Tail", "relation", "Head"})),
      (Seen{{"1", "r", "2", 1}, {"2", "s", "3", -1}}));
}

TEST(Frames, OneColumnThatIsLeftIsTheOneThatIsMissing) {
  const std::vector<FrameColumn> columns{texts({"pet"}), texts({"IsA"}), texts({"dog"})};
  EXPECT_EQ(read_frame(frame_of(columns, {"end", "how", "start"})),
            (Seen{{"dog", "IsA", "pet", 1}}));
  EXPECT_EQ(read_frame(frame_of(columns, {"a", "b", "c"})), (Seen{{"pet", "IsA", "dog", 1}}));
}

TEST(Frames, NoRowIsTakenForACommentOrAQuotationAndOnlyARepeatForTheHeader) {
  const std::vector<FrameColumn> columns{texts({"start", "# a"}), texts({"relation", "'=r"}),
                                         texts({"end", "\"b\tc\""})};
  const Seen expected{{"start", "relation", "end", 1}, {"# a", "'=r", "\"b\tc\"", 1}};
  EXPECT_EQ(read_frame(frame_of(columns)), expected);
  EXPECT_EQ(read_frame(frame_of(columns, {"head", "relation", "tail"})), expected);
  // Files that were joined without their headers being read leave those among the rows.
  EXPECT_EQ(read_frame(frame_of(columns, {"start", "relation", "end"})), Seen{expected.back()});
}

TEST(Frames, ATablesNumbersAreExact) {
  const std::array<float, 1> mass{0.1F};
  const std::array<bool, 1> flies{true};
  Frame table =
      frame_of({texts({"wren"}), std::span(mass), std::span(flies)}, {"", "mass", "flies"});
  table.format = "table";
  EXPECT_EQ(read_frame(table), (Seen{{"wren", "", "mass", 0.1F}, {"wren", "", "flies", 1}}));
}

TEST(Frames, ABadRowIsNamedFromZero) {
  const std::array<double, 2> values{1, std::nan("")};
  const std::array<double, 2> ids{1, 0x1p53};
  const std::vector<std::string> headings{"row", "column", "value"};
  const FrameColumn labels = texts({"a", "b"});
  EXPECT_TRUE(refusal_of(frame_of({labels, labels, std::span(values)}, headings))
                  .starts_with("frame 'data', row 1: a number is missing"));
  EXPECT_TRUE(refusal_of(frame_of({std::span(ids), labels, std::span(ids)}, headings))
                  .starts_with("frame 'data', row 1: the label 9007199254740992 is a float"));
  EXPECT_TRUE(
      refusal_of(frame_of({labels, labels}), "turtle").starts_with("--format takes one of"));
}

TEST(Frames, TheHashOfThePartsIsThatOfTheWhole) {
  const Frame first{{texts({"1", "2"})}};
  const std::array<double, 1> rest{3};
  const Frame second{.columns = {std::span(rest)}, .first_row = 2};
  EXPECT_EQ(first.hash_of_rows() + second.hash_of_rows(),
            Frame{{texts({"1", "2", "3"})}}.hash_of_rows());
  EXPECT_NE(first.hash_of_rows(), Frame{{texts({"2", "1"})}}.hash_of_rows());
}

TEST(Frames, AFrameIsFoundOnlyByItsThreadAndWhileItIsHeld) {
  auto held = hold(frame_of({texts({"a"})}));
  const std::string path = held->path();
  EXPECT_EQ(frame_at(path), held.get());
  std::thread([&] { EXPECT_EQ(find_frame(path), nullptr); }).join();
  held.reset();
  EXPECT_THROW(frame_at(path), InputError);
  EXPECT_EQ(frame_at("a.tsv"), nullptr);
}

}  // namespace blendspace::input
