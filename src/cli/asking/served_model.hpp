#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <tuple>

#include "blendspace/blendspace.hpp"

namespace blendspace::cli {

/// The model at a path, even after another has been renamed over it. Any thread may use it.
class ServedModel {
 public:
  struct Now {
    /// Stays open for as long as anyone holds it.
    std::shared_ptr<const Model> model;
    /// Why the file at the path is not the one that is served; otherwise empty.
    std::string problem;
  };

  explicit ServedModel(std::string path);
  Now now();

 private:
  /// The device, the inode, the size and the time of the last change.
  using Identity = std::tuple<std::uint64_t, std::uint64_t, std::int64_t, std::int64_t>;
  Identity identity_on_disk() const;

  std::string path_;
  std::mutex mutex_;
  Identity last_tried_;
  Now now_;
};

}  // namespace blendspace::cli
