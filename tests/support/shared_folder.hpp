#pragma once

#include <optional>

#include "parallel/comm.hpp"
#include "support/files.hpp"

namespace blendspace::testing {

/// A scratch folder that all ranks see. Every member is collective.
class SharedFolder {
 public:
  explicit SharedFolder(parallel::Comm comm = parallel::Comm::world()) : comm_(comm) {
    if (comm_.is_root()) owner_.emplace();
    path_ = comm_.broadcast(owner_ ? owner_->path().string() : "");
  }
  ~SharedFolder() { comm_.barrier(); }

  const std::filesystem::path& path() const { return path_; }

  /// Returns the new file's path.
  std::string write(const std::string& name, std::string_view bytes) const {
    comm_.barrier();
    if (comm_.is_root()) write_file(path_ / name, bytes);
    comm_.barrier();
    return path_ / name;
  }

 private:
  parallel::Comm comm_;
  std::optional<ScratchFolder> owner_;
  std::filesystem::path path_;
};

}  // namespace blendspace::testing
