#include "ingest/source_reader.hpp"

#include <algorithm>

#include "core/log.hpp"
#include "core/strings.hpp"
#include "parallel/alarm.hpp"

namespace blendspace::ingest {
namespace {

constexpr std::size_t most_listed = 1000;

}  // namespace

SourceReader::SourceReader(parallel::Comm comm, std::string name, const recipe::Reading& reading)
    : comm_(comm),
      name_(std::move(name)),
      reading_(reading),
      files_(list_shards(comm, reading)),
      met_(files_.size(), 0),
      declared_(files_.size(), -1) {
  int kind = -1;
  comm.agree([&] {
    for (std::size_t f = 0; f < files_.size() && kind < 0 && comm.is_root(); ++f) {
      const OpenShard shard(files_[f], reading_, false);
      if (!shard.parser) continue;
      kind = 2 * static_cast<int>(shard.parser->content) + (shard.parser->has_text ? 1 : 0);
      if (!shard.parser->warning.empty()) log::warn(shard.parser->warning);
    }
  });
  kind = comm.max(kind);
  if (kind < 0)
    fail("{} is empty, so source {} has nothing to read; check the path", join(reading.paths, ", "),
         name_);
  content_ = static_cast<model::Content>(kind / 2);
  has_text_ = kind % 2 == 1;
}

void SourceReader::read_share(Collector& collector, bool qualifies_ids,
                              const std::function<bool()>& another_failed) {
  const std::vector<Assignment> work = assign(comm_, files_);
  const auto bytes_in = [&](const Assignment& part) {
    return static_cast<double>(files_[part.file].bytes) / part.share.count;
  };
  double total = 0;
  double done = 0;
  for (const Assignment& part : work) total += bytes_in(part);
  Progress progress("reading " + name_);
  const Walk how{
      [&](const std::string& complaint) {
        if (++refused_ > reading_.max_bad_lines) {
          throw InputError(complaint + (reading_.max_bad_lines == 0
                                            ? ", or skip such lines with --max-bad-lines N"
                                            : fmt::format(" (--max-bad-lines {} is used up)",
                                                          reading_.max_bad_lines)));
        }
        if (complaints_.size() < most_listed) complaints_.push_back(complaint);
      },
      [&](double bytes) {
        progress.update(done + bytes, total);
        return !another_failed();
      }};
  for (const Assignment& part : work) {
    if (!how.go_on(0)) return;
    const ShardFile& file = files_[part.file];
    const OpenShard shard(file, reading_, qualifies_ids);
    if (!shard.parser) continue;
    if (shard.parser->content != content_ || shard.parser->has_text != has_text_) {
      fail(
          "{} reads as {}, which is another kind of data than the other shards of source {}; move "
          "it, make it a source of its own, or set --format",
          file.path, shard.format->name(), name_);
    }
    const Index before = collector.records_met() + refused_;
    const Index lines = walk(file, part.share, *shard.parser, collector, how);
    const Index met = collector.records_met() + refused_ - before;
    lines_ += shard.parser->by_lines ? lines : met;
    met_[part.file] += met;
    declared_[part.file] = shard.parser->declared_records;
    if (part.share.index == 0)
      formats_.insert(formats_.end(), {std::to_string(part.file), shard.format->name()});
    done += bytes_in(part);
  }
}

void SourceReader::settle_account(model::ReadAccount& account) {
  account = {identify(comm_, files_), comm_.sum(lines_), comm_.sum(account.used),
             comm_.sum(account.filtered), comm_.sum(refused_)};
  const std::vector<std::string> formats = comm_.all_gather(formats_);
  for (std::size_t i = 0; i < formats.size(); i += 2)
    account.shards[std::stoul(formats[i])].format = formats[i + 1];
  complaints_ = comm_.all_gather(complaints_);
  if (account.refused > reading_.max_bad_lines)
    fail("{} (one of {} bad lines, where --max-bad-lines allows {})", complaints_.back(),
         account.refused, reading_.max_bad_lines);
  comm_.reduce_in_place(met_);
  comm_.reduce_in_place(declared_, MPI_MAX);
  for (std::size_t f = 0; f < files_.size(); ++f) {
    if (declared_[f] < 0 || declared_[f] == met_[f]) continue;
    fail(
        "{}: the header declares {} entries, but there are {}; the file may be truncated, so copy "
        "it again",
        files_[f].path, declared_[f], met_[f]);
  }
  complaints_.resize(std::min(complaints_.size(), most_listed));
  for (const std::string& complaint : complaints_) log::warn("skipped " + complaint);
  if (account.refused > std::ssize(complaints_))
    log::warn(fmt::format("skipped {} more lines",
                          with_commas(account.refused - std::ssize(complaints_))));
  log::note(fmt::format("{}: {} lines read, {} used, {} filtered, {} refused", name_,
                        with_commas(account.lines), with_commas(account.used),
                        with_commas(account.filtered), with_commas(account.refused)));
  if (account.used > 0) return;
  fail("source {} is empty: {} has no records{}", name_, join(reading_.paths, ", "),
       account.filtered > 0
           ? " that pass the filters; check --language, --relations and --exclude-relations"
           : "; check the path and --format");
}

Records SourceReader::read(TermCounter* terms, bool qualifies_ids) {
  Records records;
  parallel::agree_promptly(comm_, [&](const std::function<bool()>& another_failed) {
    Collector collector(reading_, content_, terms);
    read_share(collector, qualifies_ids, another_failed);
    records = collector.finish();
    names = std::move(collector.names);
    document_ids = std::move(collector.document_ids);
  });
  settle_account(records.account);
  return records;
}

}  // namespace blendspace::ingest
