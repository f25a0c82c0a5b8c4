#pragma once

#include <string>
#include <vector>

#include "ingest/collector.hpp"

namespace blendspace::ingest {

/// Of the bad lines.
inline constexpr std::size_t most_listed = 1000;
/// Thousands of shards may each have a layout or a doubt of their own.
inline constexpr std::size_t most_described = 5;

/// What one rank's reading has shown, beside the records.
struct ReadReport {
  explicit ReadReport(std::size_t files = 0) : met(files, 0), declared(files, -1) {}

  /// Collective.
  void save(parallel::ArraySink& sink) const;
  /// Local. Adds those of a rank of an earlier run.
  void restore(const parallel::PartSource& saved);

  Index lines = 0;
  Index refused = 0;
  bool is_numbered = false;
  bool needs_whole_files = false;
  std::vector<std::string> complaints;
  std::vector<std::string> warnings;
  /// For each file: the records that were met, and those declared.
  std::vector<Index> met;
  std::vector<Index> declared;
  /// For each file that this rank began: its number, format, layout and kind of header.
  std::vector<std::string> layouts;
};

/// What the user is told about a source, so that nothing is dropped or ignored in silence.

/// Local. `files` lie in the source's folder, and are not read.
void note_passed_over(const std::string& source, std::vector<std::string> files);

/// Collective. Logs the counts, and warns of what was probably not meant. Options that have found
/// nothing to act on are mentioned only if the files are `the_whole_source`.
void report_reading(parallel::Comm comm, const std::string& source, const recipe::Reading& reading,
                    const model::ReadAccount& account, const Collector& collector,
                    bool the_whole_source);

}  // namespace blendspace::ingest
