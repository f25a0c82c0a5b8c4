#include "ingest/source_reader.hpp"

#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "core/log.hpp"
#include "core/strings.hpp"
#include "core/version.hpp"
#include "ingest/names.hpp"

namespace blendspace::ingest {
namespace {

std::string identity_of(const std::string& name, const ReadOptions& options, bool may_share_turtle,
                        const std::vector<model::Shard>& shards) {
  // A saved reading has a count for each filter.
  std::string text = fmt::format("{} {} {} {} {}\n{}", program_version(), input::filter_count, name,
                                 options.ids_by_file, may_share_turtle, options.identity);
  for (const model::Shard& shard : shards)
    text += fmt::format("{} {} {}\n", shard.name, shard.bytes, shard.hash);
  return text;
}

}  // namespace

SourceReader::SourceReader(parallel::Comm comm, std::string name, recipe::Reading reading)
    : comm_(comm), name_(std::move(name)), reading_(std::move(reading)) {
  std::vector<std::string> passed_over;
  files_ = list_shards(comm, reading_, &passed_over);
  note_passed_over(name_, passed_over);
  look_at_first_shard();
}

SourceReader::SourceReader(parallel::Comm comm, std::string name, recipe::Reading reading,
                           std::vector<input::ShardFile> files)
    : comm_(comm), name_(std::move(name)), reading_(std::move(reading)), files_(std::move(files)) {
  look_at_first_shard();
}

void SourceReader::look_at_first_shard() {
  int content = -1;
  comm_.agree([&] {
    for (std::size_t f = 0; f < files_.size() && content < 0 && comm_.is_root(); ++f) {
      const input::OpenShard shard(files_[f], reading_, {}, true);
      if (!shard.parser) continue;
      content = static_cast<int>(shard.parser->content);
      has_text_ = shard.parser->has_text;
      first_layout_ = layout_of(shard, reading_);
      first_warnings_ = shard.parser->warnings;
      log::note(fmt::format(
          "{}: reading {}{} as {}", name_, files_[f].path,
          files_.size() > 1 ? " and " + counted(std::ssize(files_) - 1, "more file") : "",
          first_layout_));
      for (const std::string& warning : first_warnings_) log::warn(warning);
    }
  });
  content = comm_.max(content);
  if (content < 0)
    fail("{} is empty, so source {} has nothing to read; check the path",
         join(reading_.paths, ", "), name_);
  content_ = static_cast<model::Content>(content);
  has_text_ = comm_.any(has_text_);
}

void SourceReader::compare_layouts(model::ReadAccount& account) {
  const std::vector<std::string> all = comm_.all_gather(report_.layouts);
  std::map<std::string, std::size_t> first_with_layout;
  std::map<input::Parser::Header, std::size_t> first_with_header;
  std::map<std::string, std::size_t> first_without_header;
  const auto keep_first = [](auto& firsts, const auto& key, std::size_t file) {
    std::size_t& first = firsts.try_emplace(key, file).first->second;
    first = std::min(first, file);
  };
  for (auto next = all.begin(); next != all.end(); next += 4) {
    const std::size_t file = std::stoul(next[0]);
    account.shards[file].format = next[1];
    keep_first(first_with_layout, next[2], file);
    const auto header = static_cast<input::Parser::Header>(std::stoi(next[3]));
    keep_first(first_with_header, header, file);
    if (header == input::Parser::Header::none) keep_first(first_without_header, next[1], file);
  }
  if (first_with_header.contains(input::Parser::Header::own_order) &&
      first_with_header.contains(input::Parser::Header::none))
    fail(
        "{} has a header that puts its columns in an order of its own, and {} has no header; give "
        "every shard one, or, unless it names Neo4j's id spaces, give the positions with --columns",
        files_[first_with_header[input::Parser::Header::own_order]].path,
        files_[first_with_header[input::Parser::Header::none]].path);

  if (first_without_header.contains("edges") && first_without_header.contains("triples"))
    fail(
        "{} looks like edges, and {} like triples; say which both are with --format, or make each "
        "a source of its own",
        files_[first_without_header["edges"]].path, files_[first_without_header["triples"]].path);

  first_with_layout.erase(first_layout_);
  std::size_t described = 0;
  for (const auto& [layout, file] : first_with_layout) {
    if (described++ < most_described)
      log::note(fmt::format("{}: {} was read as {}", name_, files_[file].path, layout));
  }
  std::set<std::string> said(first_warnings_.begin(), first_warnings_.end());
  for (const std::string& warning : comm_.all_gather(report_.warnings)) {
    if (said.size() < most_described && said.insert(warning).second) log::warn(warning);
  }
}

void SourceReader::sum_counts(model::ReadAccount& account) {
  account.lines = comm_.sum(report_.lines);
  account.used = comm_.sum(account.used);
  account.filtered = comm_.sum(account.filtered);
  account.refused = comm_.sum(report_.refused);
  account.numbered = comm_.any(report_.is_numbered);
  std::vector<std::string> complaints = comm_.all_gather(report_.complaints);
  if (account.refused > reading_.max_bad_lines)
    fail("{} (one of {} bad lines, where --max-bad-lines allows {})", complaints.back(),
         account.refused, reading_.max_bad_lines);

  comm_.reduce_in_place(report_.met);
  comm_.reduce_in_place(report_.declared, MPI_MAX);
  for (std::size_t f = 0; f < files_.size(); ++f) {
    if (report_.declared[f] < 0 || report_.declared[f] == report_.met[f]) continue;
    fail(
        "{}: the header declares {} entries, but there are {}; the file may be truncated, so copy "
        "it again",
        files_[f].path, report_.declared[f], report_.met[f]);
  }

  complaints.resize(std::min(complaints.size(), most_listed));
  for (const std::string& complaint : complaints) log::warn("skipped " + complaint);
  if (account.refused > std::ssize(complaints))
    log::warn("skipped " + counted(account.refused - std::ssize(complaints), "more line"));
}

Records SourceReader::read_once(const ReadOptions& options, bool may_share_turtle) {
  report_ = ReadReport(files_.size());
  std::vector<model::Shard> shards = identify(comm_, files_);
  std::optional<Collector> collector;
  comm_.agree([&] {
    model::Analysis analysis = has_text_ ? analysis_of(reading_) : model::Analysis();
    if (options.earlier != nullptr) analysis.keeps_signs &= options.earlier->analysis.keeps_signs;
    collector.emplace(reading_, content_, analysis, !options.removes);
  });
  read_shares(comm_,
              {.name = name_,
               .reading = reading_,
               .files = files_,
               .content = content_,
               .has_text = has_text_,
               .options = options,
               .may_share_turtle = may_share_turtle,
               .identity = identity_of(name_, options, may_share_turtle, shards)},
              collector.value(), report_);
  Records records;
  comm_.agree([&] { records = collector->finish(); });
  records.account.shards = std::move(shards);
  compare_layouts(records.account);
  sum_counts(records.account);
  report_reading(comm_, name_, reading_, records.account, collector.value(),
                 options.earlier == nullptr && !options.removes);

  positions = std::move(collector->positions);
  if (comm_.any(records.names.size() > 0)) keep_best_names(comm_, records.names);
  const Index repeats =
      number_repeats(comm_, records, collector->observations, options.earlier, reading_.transpose);
  if (repeats > 0 && !options.removes)
    log::warn(
        fmt::format("{}: {} the name of an earlier row; each is an observation of its own, with a "
                    "number after its name",
                    name_, counted(repeats, "row repeats", "rows repeat")));
  return records;
}

Records SourceReader::read(const ReadOptions& options) {
  try {
    return read_once(options, true);
  } catch (const InputError&) {
    if (!comm_.any(report_.needs_whole_files)) throw;
  }
  log::note(
      name_ +
      ": not every line is a statement of its own, so the Turtle is read again from its start");
  return read_once(options, false);
}

Records read_pairs(parallel::Comm comm, const std::string& path, Index max_bad_lines,
                   const std::string& format) {
  const recipe::Reading reading{.paths = {path},
                                .format = format,
                                .senses = recipe::Senses::keep,
                                .max_bad_lines = max_bad_lines};
  std::vector<input::ShardFile> files = list_shards(comm, reading);
  bool has_any = false;
  comm.agree([&] {
    has_any = comm.is_root() && std::ranges::any_of(files, [&](const input::ShardFile& file) {
                return input::OpenShard(file, reading).parser != nullptr;
              });
  });
  if (!comm.any(has_any)) return {};
  return SourceReader(comm, std::filesystem::path(path).filename(), reading, std::move(files))
      .read({});
}

}  // namespace blendspace::ingest
