#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "ingest/changes.hpp"
#include "ingest/ingest.hpp"
#include "ingest/reading_plan.hpp"
#include "parallel/partition.hpp"
#include "store/reader.hpp"
#include "store/writer.hpp"
#include "support/frames.hpp"
#include "support/shared_folder.hpp"

namespace blendspace::ingest {
namespace {

using Texts = std::vector<std::string>;

parallel::Comm world() { return parallel::Comm::world(); }

/// The records of all ranks, sorted. A cell has no relation, and one of 0 is left out.
Texts gathered(const Records& records) {
  Texts mine;
  records.for_each([&](const Record& record) {
    const bool asserts = records.content == model::Content::assertions;
    if (record.weight != 0)
      mine.push_back(fmt::format("{}|{}|{}|{}", records.labels[record.start],
                                 asserts ? records.relations[record.relation] : "",
                                 records.labels[record.end], record.weight));
  });
  Texts all = world().all_gather(mine);
  std::ranges::sort(all);
  return all;
}

recipe::Recipe recipe_of(recipe::Reading reading) {
  return {.sources = {{"s", std::move(reading)}}};
}

Records given(const recipe::Reading& reading) {
  return std::move(read_sources(world(), recipe_of(reading), {0}).front());
}

Texts derived(const recipe::Reading& reading) {
  std::vector<Records> sources = read_sources(world(), recipe_of(reading), {0});
  derive(world(), recipe_of(reading), sources);
  return gathered(sources.front());
}

/// This rank's share of the columns.
input::Frame part_of(const std::vector<Texts>& columns, const Texts& headings) {
  const auto share = parallel::Partition::even(world(), std::ssize(columns.front()));
  std::vector<input::FrameColumn> whole;
  std::vector<input::FrameColumn> own;
  for (const Texts& column : columns) {
    whole.emplace_back(testing::texts(column));
    own.emplace_back(
        testing::texts({column.begin() + share.begin(), column.begin() + share.end()}));
  }
  input::Frame frame = testing::frame_of(whole, headings);
  frame.columns = own;
  frame.in_parts = true;
  frame.first_row = share.begin();
  return frame;
}

}  // namespace

TEST(Plan, EveryFileIsReadOnceAndTheLoadsAreEven) {
  constexpr Index megabyte = 1 << 20;
  const std::vector<input::ShardFile> files{{"a", "a", 90 * megabyte},
                                            {"b", "b", 20 * megabyte},
                                            {"c", "c", 10},
                                            {"d", "d", 10 * megabyte}};
  for (const int ranks : {1, 3, 8}) {
    std::vector<double> loads(ranks, 0);
    std::vector<double> shares(files.size(), 0);
    for (const ReadTask& task : assign(files, ranks)) {
      loads.at(task.rank) += static_cast<double>(files[task.file].bytes) / task.share.count;
      shares[task.file] += 1.0 / task.share.count;
    }
    for (const double share : shares) EXPECT_NEAR(share, 1, 1e-9);
    EXPECT_LT(std::ranges::max(loads), 1.25 * 120 * megabyte / ranks) << ranks;
  }
}

TEST(Reading, TheRanksTogetherHaveEachLineOfALargeFileOnce) {
  // A CSV file is scattered by its first rank, and a TSV file is cut into ranges.
  for (const auto& [name, separator] : {std::pair("a.csv", ','), {"a.tsv", '\t'}}) {
    std::string text;
    Texts expected;
    const std::string end(300, 'e');
    while (std::ssize(text) < 6 * input::least_share) {
      text += fmt::format("s{0}{1}R{1}{2}\n", expected.size(), separator, end);
      expected.push_back(fmt::format("s{}|R|{}|1", expected.size(), end));
    }
    std::ranges::sort(expected);
    const testing::SharedFolder folder;
    const Records records = given({.paths = {folder.write(name, text)}});
    EXPECT_TRUE(gathered(records) == expected) << name;
    EXPECT_EQ(records.account.used, std::ssize(expected));
  }
}

TEST(Reading, ABadLineStopsEveryRankUnlessItIsAllowed) {
  const testing::SharedFolder folder;
  const std::string path = folder.write("a.tsv", "a\tR\tb\t1\nc\tR\td\t2\ne\tR\tf\tmany\n");
  EXPECT_THROW(given({.paths = {path}}), InputError);
  const Records records = given({.paths = {path}, .max_bad_lines = 1});
  EXPECT_EQ(gathered(records), (Texts{"a|R|b|1", "c|R|d|2"}));
  EXPECT_EQ(records.account.refused, 1);
}

TEST(Reading, EachRankReadsItsPartOfAFrame) {
  const auto frame = input::hold(
      part_of({{"pet", "bird"}, {"dog", "wren"}, {"IsA", "IsA"}}, {"end", "start", "relation"}));
  EXPECT_EQ(gathered(given({.paths = {frame->path()}})),
            (Texts{"dog|IsA|pet|1", "wren|IsA|bird|1"}));
}

TEST(Reading, RowsWithOneNameStayApart) {
  const testing::SharedFolder folder;
  const std::string path = folder.write("a.csv", "name,mass\nowl,450\nwren,9\nowl,300\n");
  EXPECT_EQ(gathered(given({.paths = {path}, .format = "table"})),
            (Texts{"owl (2)||mass|300", "owl||mass|450", "wren||mass|9"}));
}

TEST(Deriving, IdsTakeTheirNamesAndShareOneByTheirIds) {
  const testing::SharedFolder folder;
  EXPECT_EQ(derived({.paths = {folder.write("a.tsv", "Q1\tnear\tQ2\nQ3\tnear\tQ4\n")},
                     .names = folder.write("names.tsv", "Q1\tParis\nQ2\tSeine\nQ3\tParis\n")}),
            (Texts{"Paris (Q1)|HasName|Paris|1", "Paris (Q1)|near|Seine|1",
                   "Paris (Q3)|HasName|Paris|1", "Paris (Q3)|near|Q4|1"}));
}

TEST(Deriving, ALiteralShowsItsLanguageOnlyBesideANamesake) {
  const testing::SharedFolder folder;
  const std::string path = folder.write(
      "a.nt", "<e:a> <e:p> \"pain\"@en .\n<e:b> <e:p> \"pain\"@fr .\n<e:c> <e:p> \"eau\"@fr .\n");
  EXPECT_EQ(derived({.paths = {path}}),
            (Texts{"e:a|e:p|pain|1", "e:b|e:p|pain@fr|1", "e:c|e:p|eau|1"}));
}

TEST(Deriving, AStemIsCountedUnderItsCommonestWord) {
  const testing::SharedFolder folder;
  const std::string path =
      folder.write("a.tsv", "id\ttext\nd1\tThe dogs, the dog\nd2\tDogs bark\n");
  EXPECT_EQ(derived({.paths = {path}}), (Texts{"bark||d2|1", "dogs||d1|2", "dogs||d2|1"}));
}

TEST(Changes, ARemovalTakesASymmetricAssertionEitherWayRound) {
  const testing::SharedFolder folder;
  const recipe::Source source{"s", {.paths = {folder.write("a.tsv", "a\tnear\tb\na\tIsA\tb\n")}}};
  Records records = given(source.reading);
  const recipe::Change removal{true, {.paths = {folder.write("b.tsv", "b\tnear\ta\nb\tIsA\ta\n")}}};
  const Removed removed = remove_files(world(), source, removal, Texts{"near"}, records);
  EXPECT_EQ(std::pair(removed.found, removed.missing), (std::pair<Index, Index>(1, 1)));
  const recipe::Change addition{false, {.paths = {folder.write("c.tsv", "c\tIsA\tb\t2\n")}}};
  EXPECT_EQ(add_files(world(), source, addition, records), 1);
  EXPECT_EQ(gathered(records), (Texts{"a|IsA|b|1", "c|IsA|b|2"}));
}

TEST(StoredFrames, ABridgeIsReadFromTheModelAfterItsFrameHasGone) {
  const testing::SharedFolder folder;
  const std::string path = folder.path() / "m.h5";
  recipe::Recipe recipe;
  {
    input::Frame part =
        part_of({{"chien", "chat"}, {"dog", "dog"}, {"True", "False"}}, {"right", "left", "match"});
    part.is_kept = true;
    const auto frame = input::hold(std::move(part));
    recipe.bridges = {{"a", "b", frame->path()}};
    store::Writer model(world(), path);
    save_frames(model, recipe);
    model.commit();
  }
  const recipe::Reading reading;
  const Records none;
  const auto links = [&] {
    return gathered(read_bridge(world(), recipe.bridges[0].path, {reading, none}, {reading, none}));
  };
  EXPECT_THROW(links(), InputError);
  const auto held = load_frames(world(), store::Reader(path), recipe);
  EXPECT_EQ(links(), (Texts{"dog||chat|-1", "dog||chien|1"}));
}

}  // namespace blendspace::ingest
