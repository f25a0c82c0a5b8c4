#pragma once

#include <chrono>
#include <future>
#include <memory>
#include <mutex>
#include <string>

#include "blendspace/blendspace.hpp"
#include "http/snapshot.hpp"

namespace blendspace::http {

/// The last whole model that stood at a path, however it was put there. Any thread may use it.
class ServedModel {
 public:
  /// No text in it names a folder.
  struct Now {
    /// Stays open for as long as anyone holds it.
    std::shared_ptr<const Model> model;
    /// What it was opened from. The model's own messages call it by that path.
    std::shared_ptr<const Snapshot> file;
    /// Why the file at the path is not the one that is served; otherwise empty.
    std::string problem;
    /// What a question has found wrong with the model; otherwise empty.
    std::string damage;
  };

  ServedModel(std::string path, bool in_place);
  /// Waits a little for a new model, and meanwhile gives the one before.
  Now now();
  void note_damage(const Model& model, const std::string& message);
  /// Without its folder.
  const std::string& name() const { return name_; }

 private:
  using Clock = std::chrono::steady_clock;

  /// Its errors call the file `shown`.
  Now open(const std::string& shown, bool verifies) const;
  void start_loading();
  void finish_loading();

  std::string path_;
  std::string name_;
  bool in_place_;
  std::mutex mutex_;
  FileState last_tried_;
  Now now_;
  Clock::time_point loading_since_;
  Clock::time_point retry_at_;
  std::shared_future<Now> loading_;
};

/// With `to` in every place of `from`.
std::string renamed_in(std::string text, const std::string& from, const std::string& to);

}  // namespace blendspace::http
