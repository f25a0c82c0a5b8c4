#include "ingest/source_reader.hpp"

#include <array>

#include "core/log.hpp"
#include "core/strings.hpp"

namespace blendspace::ingest {
namespace {

constexpr std::array<std::pair<const char*, std::vector<std::string> ReadReport::*>, 3> text_lists{
    {{"/found/complaints", &ReadReport::complaints},
     {"/found/warnings", &ReadReport::warnings},
     {"/found/layouts", &ReadReport::layouts}}};

/// In the order of `FilterReason`, but for comments, which are no records.
constexpr std::array<std::string_view, input::filter_count - 1> filter_reasons{
    "for their relation",
    "for their language",
    "that give names",
    "with a literal",
    "with a blank field",
    "ExternalURL edges (--relations keeps them)",
    "pointers that are inverses, loops, or of kinds that are not used",
    "without a mark, where other rows have one",
    "that say neither that two things are the same nor that they differ",
    "obsolete terms",
    "with tags that are not read",
    "that are parts of a negative assertion",
    "that give descriptions",
    "that give attributes (--literals keep makes a concept of each number and date)"};

void log_counts(const std::string& source, const model::ReadAccount& account,
                const ReadCounts& tally) {
  std::vector<std::string> reasons;
  for (std::size_t why = 0; why < filter_reasons.size(); ++why) {
    if (tally.filtered.at(why) > 0)
      reasons.push_back(
          fmt::format("{} {}", with_commas(tally.filtered.at(why)), filter_reasons.at(why)));
  }
  const Index others = account.lines - account.used - account.filtered - account.refused;
  log::note(fmt::format(
      "{}: {} lines read, {} used, {} filtered, {} refused{}", source, with_commas(account.lines),
      with_commas(account.used), with_commas(account.filtered), with_commas(account.refused),
      others > 0 ? fmt::format("; {} blank, comments or headers", with_commas(others)) : ""));
  if (!reasons.empty()) log::note(fmt::format("{}: filtered {}", source, join(reasons, "; ")));
}

}  // namespace

void ReadReport::save(parallel::ArraySink& sink) const {
  write_part(sink, "/found/counts", std::array<Index, 3>{lines, refused, is_numbered ? 1 : 0});
  for (const auto& [path, list] : text_lists) {
    StringTable table;
    for (const std::string& text : this->*list) table.push_back(text);
    write_part(sink, path, table);
  }
  std::vector<Index> by_file;
  for (std::size_t f = 0; f < met.size(); ++f) {
    if (met[f] > 0 || declared[f] >= 0)
      by_file.insert(by_file.end(), {static_cast<Index>(f), met[f], declared[f]});
  }
  write_part(sink, "/found/files", by_file);
}

void ReadReport::restore(const parallel::PartSource& saved) {
  const Buffer<Index> counts = saved.read<Index>("/found/counts");
  lines += counts.at(0);
  refused += counts.at(1);
  is_numbered |= counts.at(2) != 0;
  for (const auto& [path, list] : text_lists) {
    const StringTable table = saved.read_strings(path);
    for (std::size_t i = 0; i < table.size(); ++i) (this->*list).emplace_back(table[i]);
  }
  const Buffer<Index> by_file = saved.read<Index>("/found/files");
  for (std::size_t i = 0; i < by_file.size(); i += 3) {
    met.at(by_file[i]) += by_file.at(i + 1);
    declared.at(by_file[i]) = std::max(declared.at(by_file[i]), by_file.at(i + 2));
  }
}

void note_passed_over(const std::string& source, std::vector<std::string> files) {
  if (files.empty()) return;
  constexpr std::size_t most_named = 4;
  const Index count = std::ssize(files);
  std::ranges::sort(files);
  files.resize(std::min(files.size(), most_named));
  log::note(fmt::format("{}: passed over {}: {}{}", source,
                        counted(count, "file that is no shard", "files that are no shards"),
                        join(files, ", "), count > std::ssize(files) ? ", ..." : ""));
}

void report_reading(parallel::Comm comm, const std::string& source, const recipe::Reading& reading,
                    const model::ReadAccount& account, const Collector& collector,
                    bool the_whole_source) {
  ReadCounts tally = collector.tally;
  comm.reduce_in_place(tally.filtered);
  log_counts(source, account, tally);

  if (const Index comments =
          tally.filtered.at(static_cast<std::size_t>(input::FilterReason::comment));
      comments > 0)
    log::warn(
        fmt::format("{}: {} with '# ' or '##' taken for comments, but with the fields of a row; "
                    "put a label that starts so in quotes",
                    source, counted(comments, "line")));
  if (const Index zeros = comm.sum(tally.zero_weights); zeros > 0)
    log::warn(
        fmt::format("{}: {} weight 0, and so nothing to add; if 0 means false, head its column "
                    "'truth' or write -1. If the fourth column is a time, add --columns 1,2,3",
                    source, counted(zeros, "assertion has", "assertions have")));
  if (!the_whole_source) return;

  const bool has_relations = comm.any(collector.has_relations());
  if (!reading.languages.empty() && comm.sum(tally.with_language) == 0 && has_relations)
    log::warn(
        fmt::format("{}: no record names its language, so --language leaves nothing out", source));
  for (const auto& [flag, names] : {std::pair("relations", &reading.relations),
                                    {"exclude-relations", &reading.exclude_relations}}) {
    for (const std::string& name : *names) {
      if (!comm.any(collector.has_met_relation(name)) && has_relations)
        log::warn(fmt::format(
            "{}: --{} names '{}', which is no relation of this source; check its spelling", source,
            flag, name));
    }
  }
}

}  // namespace blendspace::ingest
