#pragma once

#include <optional>
#include <string>
#include <vector>

#include "blend/assemble.hpp"
#include "ingest/records.hpp"
#include "parallel/arrays.hpp"
#include "recipe/recipe.hpp"
#include "store/reader.hpp"

namespace blendspace::pipeline {

/// A source's records as they were given (ingest/ingest.hpp), where its cells are not just those.
/// They wait here to be stored under /given, so that an update can derive the cells afresh.
class GivenRecords {
 public:
  /// Collective. Without --keep-text, each text is stored as a bag of words.
  GivenRecords(parallel::Comm comm, std::size_t source, ingest::Records records,
               const recipe::Reading& reading);

  /// Local. Of `sources`, once their terms have been counted.
  void take_found_concepts(std::vector<ingest::Records>& sources);

  /// Collective.
  void save(parallel::ArraySink& sink) const;

  /// Collective. An even share of them. `summary` is the source's.
  static ingest::Records load(parallel::Comm comm, const store::Reader& stored, std::size_t source,
                              const model::SourceSummary& summary);

 private:
  std::size_t source_;
  bool keeps_text_;
  /// One cell for each record.
  std::optional<blend::Blend> cells_;
  /// With its tables of pairs alone.
  ingest::Records tables_;
};

/// Local. Records as cells. With `mirrored`, an assertion fills both of its cells.
blend::LooseBlock loose_block(ingest::Records records, const std::string& prefix,
                              const std::vector<std::string>& relations, bool mirrored);

/// Collective. The reverse, for an even share of a stored block. `prefix` is taken off its labels.
ingest::Records records_in(parallel::Comm comm, const parallel::ArraySource& stored,
                           std::size_t block, const model::SourceSummary& summary,
                           const std::string& prefix);

/// Local. The relations that some record of assertions uses.
void add_used_relations(const ingest::Records& records, std::vector<std::string>& relations);

/// Local.
void append_prefixed(StringTable& to, const std::string& prefix, const StringTable& from);

}  // namespace blendspace::pipeline
