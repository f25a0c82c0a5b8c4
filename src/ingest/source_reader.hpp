#pragma once

#include <optional>

#include "ingest/collector.hpp"
#include "ingest/shards.hpp"

namespace blendspace::ingest {

/// Reads one source across the ranks. Every function is collective.
class SourceReader {
 public:
  /// Lists the shards, and learns from the first of them what the source holds.
  SourceReader(parallel::Comm comm, std::string name, const recipe::Reading& reading);

  model::Content content() const { return content_; }
  bool has_text() const { return has_text_; }
  std::size_t shard_count() const { return files_.size(); }

  /// `terms` is needed for text alone.
  /// @throws InputError if a shard cannot be read, has too many bad lines, or none has records.
  Records read(TermCounter* terms, bool qualifies_ids);

  /// After `read`, as those of the Collector.
  StringPairs names;
  StringTable document_ids;

 private:
  void read_share(Collector& collector, bool qualifies_ids,
                  const std::function<bool()>& another_failed);
  void settle_account(model::ReadAccount& account);

  parallel::Comm comm_;
  std::string name_;
  const recipe::Reading& reading_;
  std::vector<ShardFile> files_;
  model::Content content_ = model::Content::assertions;
  bool has_text_ = false;
  Index lines_ = 0;
  Index refused_ = 0;
  std::vector<std::string> complaints_;
  /// For each file: the records that were met and those declared, and its format.
  std::vector<Index> met_;
  std::vector<Index> declared_;
  std::vector<std::string> formats_;
};

}  // namespace blendspace::ingest
