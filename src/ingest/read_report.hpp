#pragma once

#include <string>
#include <vector>

#include "ingest/reading_plan.hpp"
#include "parallel/parts.hpp"

namespace blendspace::ingest {

/// Of the bad lines.
inline constexpr std::size_t most_listed = 1000;
/// Thousands of shards may each have a layout or a doubt of their own.
inline constexpr std::size_t most_described = 5;

/// What one rank's reading has shown, beside the records.
struct Findings {
  explicit Findings(std::size_t files = 0) : met(files, 0), declared(files, -1) {}

  /// Collective.
  void save(parallel::ArraySink& sink) const;
  /// Local. Adds those of a rank of an earlier run.
  void take_over(const parallel::PartSource& saved);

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

/// Who reads what of a source, and how far each has come.
class ReadingPlan {
 public:
  struct Task {
    Assignment part;
    input::Bookmark bookmark;
    bool is_done = false;
  };

  /// Local. With `saved`, the files are cut up as in the run that saved it, on any number of ranks.
  ReadingPlan(parallel::Comm comm, const std::vector<input::ShardFile>& files,
              const parallel::ArraySource* saved);

  /// Collective.
  void save(parallel::ArraySink& sink) const;

  bool is_mine(const Task& task) const { return task.part.rank % comm_.size() == comm_.rank(); }
  /// The tasks of a dealt file by share, or none if its first share cannot deal in this run.
  std::vector<const Task*> dealt_with(const Task& task) const;

  /// All ranks'. Only this rank's own move on.
  std::vector<Task> tasks;

 private:
  parallel::Comm comm_;
  int planned_ranks_;
};

}  // namespace blendspace::ingest
