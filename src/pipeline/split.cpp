#include "pipeline/split.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <map>

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/log.hpp"
#include "core/output_file.hpp"
#include "core/printable.hpp"
#include "core/random.hpp"
#include "core/strings.hpp"
#include "ingest/ingest.hpp"
#include "input/pipes.hpp"
#include "input/table.hpp"
#include "parallel/dictionary.hpp"
#include "parallel/join.hpp"
#include "pipeline/build.hpp"
#include "pipeline/defaults.hpp"
#include "pipeline/prepared.hpp"
#include "recipe/settings.hpp"
#include "text/fields.hpp"

namespace blendspace::pipeline {

namespace {

constexpr std::array<const char*, 4> part_names{"train", "valid", "test", "given"};
enum Part : std::size_t { training, validation, testing, given };

/// Lies beside the parts, with a checksum of each. A later split replaces only what it lists.
constexpr const char* receipt_name = ".blendspace-split";

/// The part's line in the receipt.
std::string receipt_line(const std::filesystem::path& part) {
  std::ifstream file(part, std::ios::binary);
  std::string piece(std::size_t{1} << 20, '\0');
  std::uint64_t sum = 0;
  while (file.read(piece.data(), std::ssize(piece)).gcount() > 0)
    sum = mix(sum, hash(std::string_view(piece).substr(0, file.gcount())));
  return fmt::format("{:016x}  {}\n", sum, part.filename().string());
}

void refuse_foreign_parts(const std::filesystem::path& folder, std::size_t parts) {
  std::ifstream file(folder / receipt_name);
  const std::string receipt{std::istreambuf_iterator(file), {}};
  for (const char* name : std::span(part_names).first(parts)) {
    const std::filesystem::path part = folder / (std::string(name) + ".tsv");
    std::error_code ignored;
    if (is_regular_file(part, ignored) && receipt.find(receipt_line(part)) == std::string::npos)
      fail<UsageError>(
          "{} is there already, and is not as `split` wrote it; give -o another folder, or remove "
          "the file",
          part.string());
  }
}

/// All that is said of two concepts.
struct Pair {
  std::array<std::string, 2> concepts;
  /// Start, relation and end between tabs, with the summed weight.
  std::map<std::string, double> assertions;
  std::size_t part = training;
};

/// Each pair on one rank.
std::vector<Pair> read_pairs(parallel::Comm comm, const recipe::Recipe& recipe) {
  std::vector<ingest::Records> sources = read_given(comm, recipe);
  ingest::derive(comm, recipe, sources);
  StringPairs by_pair;
  for (std::size_t s = 0; s < sources.size(); ++s) {
    const ingest::Records& records = sources[s];
    if (records.content != model::Content::assertions)
      fail("source {} has no assertions to split; give files of triples", recipe.sources[s].name);
    records.for_each([&](const Record& record) {
      const std::string_view start = records.labels[record.start];
      const std::string_view end = records.labels[record.end];
      by_pair.push_back(fmt::format("{}\t{}", std::min(start, end), std::max(start, end)),
                        fmt::format("{}\t{}\t{}\t{}", start, records.relations[record.relation],
                                    end, record.weight));
    });
  }
  release(sources);
  std::vector<Pair> pairs;
  parallel::for_each_key(
      comm, by_pair, [&](std::string_view key, std::span<const std::string_view> lines) {
        Pair& pair = pairs.emplace_back(Pair{{std::string(key.substr(0, key.find('\t'))),
                                              std::string(key.substr(key.find('\t') + 1))}});
        for (const std::string_view line : lines)
          pair.assertions[std::string(line.substr(0, line.rfind('\t')))] +=
              parse_number(line.substr(line.rfind('\t') + 1)).value_or(0);
      });
  return pairs;
}

/// The part of a draw from 0 to 1.
struct PartShares {
  Part of(double draw) const {
    return draw < test ? testing : draw < test + valid ? validation : training;
  }

  double valid;
  double test;
};

/// Moves to `fallback` each pair that is to be asked about, and that has a denial, or a concept
/// that neither the training part nor the given one has. Returns how many assertions that is.
Index keep_back(parallel::Comm comm, std::vector<Pair>& pairs, Part fallback) {
  const auto is_asked = [](const Pair& pair) {
    return pair.part == validation || pair.part == testing;
  };
  Index kept_back = 0;
  const auto move = [&](Pair& pair) {
    pair.part = fallback;
    kept_back += std::ssize(pair.assertions);
  };
  StringTable known;
  StringTable held;
  for (Pair& pair : pairs) {
    if (is_asked(pair) &&
        std::ranges::any_of(pair.assertions, [](const auto& each) { return each.second <= 0; }))
      move(pair);
    for (const std::string& label : pair.concepts) (is_asked(pair) ? held : known).push_back(label);
  }
  const std::vector<bool> is_known = parallel::are_among(comm, known, held);
  std::size_t next = 0;
  for (Pair& pair : pairs) {
    if (!is_asked(pair)) continue;
    if (!is_known[next] || !is_known[next + 1]) move(pair);
    next += 2;
  }
  return comm.sum(kept_back);
}

void draw_parts(std::vector<Pair>& pairs, Index seed, PartShares shares, bool cold) {
  constexpr double given_share = 0.5;
  for (Pair& pair : pairs) {
    const double draw =
        Random(mix(mix(seed, hash(pair.concepts[0])), hash(pair.concepts[1]))).uniform();
    pair.part = shares.of(draw);
    if (!cold) continue;
    const auto part_of = [&](const std::string& label) {
      return shares.of(Random(mix(seed, hash(label))).uniform());
    };
    pair.part = std::max(part_of(pair.concepts[0]), part_of(pair.concepts[1]));
    if (pair.part != training && draw < given_share) pair.part = given;
  }
}

/// The lines are sorted across the ranks, and pass through the first one in pieces.
void write_sorted(parallel::Comm comm, StringTable lines, std::optional<OutputFile>& file) {
  constexpr std::size_t piece_bytes = 8 << 20;
  const StringTable sorted = parallel::number_strings(comm, std::move(lines)).dictionary.owned;
  std::size_t next = 0;
  for (int sender = 0; sender < comm.size();) {
    std::string piece;
    for (; sender == comm.rank() && next < sorted.size() && piece.size() < piece_bytes; ++next)
      piece.append(sorted[next]).push_back('\n');
    piece = comm.broadcast(std::move(piece), sender);
    if (piece.empty()) ++sender;
    comm.agree([&] {
      if (file) file->write(piece);
    });
  }
}

std::string line_of(const std::string& assertion) {
  std::vector<std::string> fields = blendspace::split(assertion, '\t');
  for (std::string& field : fields) field = text::tsv_field(printable(field));
  return join(fields, "\t");
}

/// Without a weight, such a line at the top of a part would be taken for a header.
bool is_like_header(const std::string& assertion) {
  const std::vector<std::string> fields = blendspace::split(assertion, '\t');
  return std::ranges::count_if(input::triple_schema(), [&](const input::Role& role) {
           return std::ranges::any_of(fields,
                                      [&](const auto& each) { return role.is_named(each); });
         }) >= 3;
}

}  // namespace

SplitCounts split(parallel::Comm comm, const recipe::Recipe& recipe, double valid_share,
                  double test_share, bool cold) {
  const std::size_t parts = part_names.size() - (cold ? 0 : 1);
  const input::PipeScope pipes(comm.size());
  validate(recipe);
  if (recipe.output.empty()) fail<UsageError>("say where to write, with -o FOLDER");
  if (valid_share < 0 || test_share < 0 || valid_share + test_share >= 1)
    fail<UsageError>(
        "--valid and --test are shares that must leave something to train on, such as 0.1 each");
  const std::filesystem::path folder = recipe.output;
  const auto path_of = [&](std::size_t part) {
    return (folder / part_names.at(part)).string() + ".tsv";
  };
  comm.agree([&] {
    std::error_code error;
    if (comm.is_root()) create_directories(folder, error);
    if (error)
      fail("cannot make the folder {}: {}; choose another", folder.string(), error.message());
  });
  for (std::size_t part = 0; part < parts; ++part)
    check_output(comm, path_of(part), recipe::input_paths(recipe));
  comm.agree([&] {
    if (comm.is_root()) refuse_foreign_parts(folder, parts);
  });

  std::vector<Pair> pairs = read_pairs(comm, recipe);
  std::array<Index, part_names.size()> counts{};
  draw_parts(pairs, recipe.seed, {valid_share, test_share}, cold);
  const Index kept_back = keep_back(comm, pairs, cold ? given : training);
  const bool has_weights = comm.any(std::ranges::any_of(pairs, [](const Pair& pair) {
    return std::ranges::any_of(pair.assertions, [](const auto& each) {
      return each.second != 1 || is_like_header(each.first);
    });
  }));
  std::array<std::optional<OutputFile>, part_names.size()> files;
  for (std::size_t part = 0; part < parts; ++part) {
    StringTable lines;
    for (const Pair& pair : pairs) {
      if (pair.part != part) continue;
      for (const auto& [assertion, weight] : pair.assertions)
        lines.push_back(line_of(assertion) + (has_weights ? fmt::format("\t{}", weight) : ""));
    }
    counts[part] = comm.sum<Index>(lines.size());
    comm.agree([&] {
      if (comm.is_root()) files[part].emplace(path_of(part));
    });
    write_sorted(comm, std::move(lines), files[part]);
    if (counts[part] == 0 && (part == validation ? valid_share : test_share) > 0)
      log::warn(fmt::format(
          "{} is empty; give more assertions about the same concepts, or a larger share",
          path_of(part)));
  }
  comm.agree([&] {
    if (!comm.is_root()) return;
    for (std::optional<OutputFile>& file : std::span(files).first(parts)) file.value().close();
    for (std::optional<OutputFile>& file : std::span(files).first(parts)) file.value().commit();
    std::string receipt;
    for (std::size_t part = 0; part < parts; ++part) receipt += receipt_line(path_of(part));
    write_whole_file(folder / receipt_name, receipt);
  });
  return {counts[training], counts[validation], counts[testing], kept_back, counts[given]};
}

}  // namespace blendspace::pipeline
