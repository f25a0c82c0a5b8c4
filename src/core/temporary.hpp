#pragma once

#include <filesystem>
#include <memory>

namespace blendspace {

/// While it lives, a file or a folder is removed if a signal such as TERM, INT, HUP or PIPE ends
/// the process, when no destructor runs. A folder must be empty once its own such files are gone.
/// Signals that the program handles or ignores are left as they are.
class RemovedOnSignal {
 public:
  explicit RemovedOnSignal(const std::filesystem::path& path);

  struct Entry;

 private:
  std::unique_ptr<Entry, void (*)(Entry*)> entry_;
};

/// Removes them all, for a process that is about to end without unwinding. A signal handler may
/// call it.
void remove_temporaries() noexcept;

}  // namespace blendspace
