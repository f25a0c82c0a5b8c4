#pragma once

#include <optional>
#include <string>

#include "blendspace/curation.hpp"
#include "query/session.hpp"
#include "store/checkpoint_folder.hpp"

namespace blendspace::curation {

/// The checkpoints of a job on a whole base, if it has a folder for them. Every member is
/// collective.
class Resumable {
 public:
  /// `options` has a line for each thing that shapes the job's list, but for the model.
  Resumable(parallel::Comm comm, const query::Session& session, const Checkpointing& wanted,
            const std::string& options);

  /// The state that an earlier run saved, or null.
  const parallel::ArraySource* saved() { return folder_ ? folder_->saved() : nullptr; }
  /// As `parallel::Checkpoints::offer`.
  void offer(Index done, const parallel::Checkpoints::Save& save) {
    if (folder_) folder_->offer(done, save);
  }
  /// Once the whole list has been handed on.
  void clear() {
    if (folder_) folder_->clear();
  }

 private:
  std::optional<store::CheckpointFolder> folder_;
};

/// A line of `options` for the session's filter, if it has one.
std::string filter_identity(const query::Session& session);

}  // namespace blendspace::curation
