#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/pending_file.hpp"
#include "model/checksums.hpp"
#include "model/hdf5.hpp"
#include "model/writing.hpp"
#include "parallel/arrays.hpp"

namespace blendspace::store {

/// An HDF5 file that all ranks write together, in slabs and with checksums. It gets its name at
/// `commit`, and vanishes without one. Every member is collective, and a failure on any rank throws
/// InputError on all.
class Writer : public parallel::ArraySink {
 public:
  Writer(parallel::Comm comm, std::string path);
  ~Writer() override;

  void stream(const std::string& path, Element element, Index local_rows, Index width,
              const Producer& produce) override;
  /// On the root group.
  template <class Value>
  void attribute(const char* name, const Value& value) {
    const model::Hdf5Lock lock;
    require(model::write_attribute(file_.get(), name, value));
  }
  /// Waits until all that was written is on the disk.
  void flush();
  void commit();

  /// Local. The time spent so far, less that in producers.
  double seconds() const { return seconds_; }

 private:
  void reserve(Index more_bytes);
  void require(bool succeeded);

  std::string target_;

  std::vector<RemovedOnSignal> on_signal_;
  std::optional<PendingFile> pending_;
  model::Handle file_;
  model::Handle dataset_;
  Index reserved_ = 0;
  double seconds_ = 0;
};

}  // namespace blendspace::store
