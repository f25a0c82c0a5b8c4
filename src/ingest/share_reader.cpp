#include <limits>
#include <thread>

#include "core/log.hpp"
#include "ingest/source_reader.hpp"
#include "parallel/nonblocking.hpp"

namespace blendspace::ingest {
namespace {

/// A read that is shorter than this is quicker to do again than to save.
constexpr double shortest_worth_saving = 0.25;
/// A finished source is saved if it took this long, since others may follow it.
constexpr double long_read_seconds = 30;

/// Brings ranks that read at their own pace together, whenever the reading is to be saved.
class SavePoints {
 public:
  /// Collective. So is `save`.
  SavePoints(parallel::Comm comm, parallel::ReadingCheckpoints& checkpoints,
             std::function<void()> save);

  /// To be called often. A save waits until every rank has come with `is_between_lines`. False once
  /// another rank has failed.
  /// @throws Interrupted after a save that a signal asked for.
  bool poll(bool is_between_lines);

  /// For a rank that is done or has failed. It stays at hand until all are.
  void wait_for_the_others(bool has_failed);

 private:
  /// By rising urgency.
  enum Vote { done, reading, save_now, save_and_stop, failed };
  Vote wish(Vote otherwise) const;
  void save_if_due(Vote result, bool has_failed);

  parallel::Comm comm_;
  parallel::ReadingCheckpoints& checkpoints_;
  std::function<void()> save_;
  parallel::PendingMaximum highest_wish_;
  /// The last result, until it has been acted on.
  std::optional<Vote> result_;
  Stopwatch since_start_;
  Stopwatch since_save_;
  bool has_saved_ = false;
};

SavePoints::SavePoints(parallel::Comm comm, parallel::ReadingCheckpoints& checkpoints,
                       std::function<void()> save)
    : comm_(comm), checkpoints_(checkpoints), save_(std::move(save)), highest_wish_(comm) {}

SavePoints::Vote SavePoints::wish(Vote otherwise) const {
  if (since_start_.seconds() < shortest_worth_saving) return otherwise;
  if (checkpoints_.is_asked_to_stop()) return save_and_stop;
  const bool is_due =
      since_save_.seconds() >= std::max(shortest_worth_saving, checkpoints_.interval_seconds());
  return is_due && otherwise != done ? save_now : otherwise;
}

void SavePoints::save_if_due(Vote result, bool has_failed) {
  result_.reset();
  // A rank that has failed since it voted may have stopped in the middle of a chunk.
  if (result == reading || comm_.any(has_failed)) return;
  // What is thrown here is thrown on every rank, and then none must vote again.
  result_ = failed;
  save_();
  if (result == save_and_stop) checkpoints_.stop();
  result_.reset();
  has_saved_ = true;
  since_save_ = {};
}

bool SavePoints::poll(bool is_between_lines) {
  if (!result_ && !highest_wish_.is_pending()) highest_wish_.start(wish(reading));
  if (const std::optional<int> result = result_ ? std::nullopt : highest_wish_.result())
    result_ = static_cast<Vote>(*result);
  if (result_ == failed) return false;
  if (result_ && (is_between_lines || result_ == reading)) save_if_due(*result_, false);
  return true;
}

void SavePoints::wait_for_the_others(bool has_failed) {
  while (result_ != failed && result_ != done) {
    if (result_) save_if_due(*result_, has_failed);
    if (!highest_wish_.is_pending()) highest_wish_.start(has_failed ? failed : wish(done));
    if (const std::optional<int> result = highest_wish_.result()) {
      result_ = static_cast<Vote>(*result);
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }
  if (result_ == done && comm_.any(has_saved_ || since_start_.seconds() > long_read_seconds))
    save_();
}

class ShareReader {
 public:
  /// Collective.
  ShareReader(parallel::Comm comm, const Pass& pass, Collector& collector, ReadReport& report)
      : comm_(comm), pass_(pass), collector_(collector), report_(report), channel_(comm) {
    parallel::ReadingCheckpoints* checkpoints = pass.options.checkpoints;
    const parallel::ArraySource* saved =
        checkpoints != nullptr ? checkpoints->saved_reading(pass.identity) : nullptr;
    comm.agree([&] {
      plan_.emplace(comm, pass.files, saved);
      if (saved != nullptr) restore(*saved);
    });
    if (checkpoints == nullptr) return;
    save_points_.emplace(comm, *checkpoints, [=, this] {
      checkpoints->keep_reading(pass_.identity, [&](parallel::ArraySink& sink) {
        plan_->save(sink);
        report_.save(sink);
        collector_.save(sink);
      });
    });
  }

  /// Collective.
  void read() {
    try {
      parallel::agree_promptly(comm_, [&](const std::function<bool()>& another_failed) {
        another_failed_ = another_failed;
        read_and_wait();
      });
    } catch (const Error&) {
      channel_.drain();
      throw;
    }
    channel_.drain();
  }

 private:
  void restore(const parallel::ArraySource& saved) {
    log::note(pass_.name + ": going on from what an earlier run had read");
    for (Index part = comm_.rank(); part < saved.rows("/counts_parts"); part += comm_.size()) {
      report_.restore({saved, part});
      collector_.restore({saved, part});
    }
  }

  void read_and_wait() {
    try {
      read_tasks();
    } catch (const std::exception& failure) {
      report_.needs_whole_files = dynamic_cast<const input::NeedsWholeFile*>(&failure) != nullptr;
      if (save_points_) save_points_->wait_for_the_others(true);
      throw;
    }
    if (save_points_) save_points_->wait_for_the_others(false);
  }

  bool may_go_on(bool is_between_lines) {
    return !another_failed_() && (!save_points_ || save_points_->poll(is_between_lines));
  }

  double bytes_in(const ReadTask& task) const {
    return static_cast<double>(pass_.files[task.file].bytes) / task.share.count;
  }

  void read_tasks() {
    for (const ReadTask& task : plan().tasks)
      total_bytes_ += plan().is_mine(task) ? bytes_in(task) : 0;
    for (ReadTask& task : plan().tasks) {
      if (!plan().is_mine(task)) continue;
      if (!may_go_on(true)) return;
      if (!task.is_done) read_task(task);
      task.is_done = true;
      done_bytes_ += bytes_in(task);
    }
  }

  input::ChunkChannel* channel_for(const ReadTask& task) {
    std::vector<int> ranks;
    std::vector<Index> chunks_done;
    for (const ReadTask* share : plan().shares_of_scattered(task)) {
      ranks.push_back(share->rank);
      chunks_done.push_back(share->is_done ? std::numeric_limits<Index>::max()
                                           : share->bookmark.chunks);
    }
    if (ranks.empty()) return nullptr;
    channel_.serve(ranks, chunks_done, [this, shares = task.share.count](Index position) {
      progress_.update(done_bytes_ + static_cast<double>(position) / shares, total_bytes_);
      return may_go_on(true);
    });
    return &channel_;
  }

  void refuse(const std::string& complaint) {
    const Index allowed = pass_.reading.max_bad_lines;
    if (++report_.refused > allowed) {
      throw InputError(complaint +
                       (allowed == 0 ? ", or skip such lines with --max-bad-lines N"
                                     : fmt::format(" (--max-bad-lines {} is used up)", allowed)));
    }
    if (report_.complaints.size() < most_listed) report_.complaints.push_back(complaint);
  }

  void read_task(ReadTask& task) {
    const input::ShardFile& file = pass_.files[task.file];
    const ReadOptions& options = pass_.options;
    const input::OpenShard shard(file, pass_.reading,
                                 options.ids_by_file ? input::Numbering{file.name + ":"}
                                                     : input::Numbering{"", options.last_number},
                                 pass_.may_share_turtle);
    if (!shard.parser) return;
    input::Parser& parser = *shard.parser;
    if (parser.content != pass_.content || parser.has_text != pass_.has_text) {
      fail(
          "{} reads as {}, which is another kind of data than the other shards of source {}; move "
          "it, make it a source of its own, or set --format",
          file.path, shard.format->name(), pass_.name);
    }
    collector_.start_file(file.name, pass_.reading.blank_nodes == recipe::BlankNodes::source
                                         ? pass_.name
                                         : pass_.name + "/" + file.name);
    Index counted = collector_.records_met() + report_.refused;
    const auto count_records = [&] {
      const Index now = collector_.records_met() + report_.refused;
      report_.met[task.file] += now - counted;
      return now - std::exchange(counted, now);
    };
    walk(file, task.share, parser, collector_,
         {.refuse = [&](const std::string& complaint) { refuse(complaint); },
          .go_on =
              [&](double bytes) {
                progress_.update(done_bytes_ + bytes, total_bytes_);
                return may_go_on(parser.by_lines);
              },
          .passed =
              [&](const input::Bookmark& bookmark, Index lines) {
                task.bookmark = bookmark;
                report_.lines += lines;
                count_records();
              },
          .from = task.bookmark,
          .channel = channel_for(task)});
    const Index last_records = count_records();
    if (!parser.by_lines) report_.lines += last_records;
    note_how_it_was_read(task, shard);
  }

  void note_how_it_was_read(const ReadTask& part, const input::OpenShard& shard) {
    const input::Parser& parser = *shard.parser;
    report_.declared[part.file] = parser.declared_records;
    report_.is_numbered |= parser.numbers_items;
    for (const std::string& warning : parser.warnings) {
      if (report_.warnings.size() < most_described) report_.warnings.push_back(warning);
    }
    if (part.share.index != 0) return;
    report_.layouts.insert(
        report_.layouts.end(),
        {std::to_string(part.file), shard.format->name(), layout_of(shard, pass_.reading),
         std::to_string(static_cast<int>(parser.header))});
  }

  ReadingPlan& plan() { return plan_.value(); }

  parallel::Comm comm_;
  const Pass& pass_;
  Collector& collector_;
  ReadReport& report_;
  std::optional<ReadingPlan> plan_;
  MpiChunkChannel channel_;
  std::optional<SavePoints> save_points_;
  std::function<bool()> another_failed_;
  Progress progress_{"reading " + pass_.name};
  double total_bytes_ = 0;
  double done_bytes_ = 0;
};

}  // namespace

void read_shares(parallel::Comm comm, const Pass& pass, Collector& collector, ReadReport& report) {
  ShareReader(comm, pass, collector, report).read();
}

std::string layout_of(const input::OpenShard& shard, const recipe::Reading& reading) {
  const std::string& layout = shard.parser->layout;
  return fmt::format("{}{}{}{}{}", shard.format->name(),
                     reading.format == "auto" ? " (guessed)" : "", layout.empty() ? "" : ": ",
                     layout, reading.transpose ? "; transposed" : "");
}

}  // namespace blendspace::ingest
