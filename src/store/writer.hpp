#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/pending_file.hpp"
#include "model/checksums.hpp"
#include "model/hdf5.hpp"
#include "parallel/arrays.hpp"

namespace blendspace::store {

/// An HDF5 file that all ranks write together, in slabs and with checksums. It gets its name at
/// `commit`, and vanishes without one. Every member is collective, and a failure on any rank throws
/// InputError on all.
class Writer : public parallel::ArraySink {
 public:
  /// Datasets whose paths begin with `mapped_group` are contiguous, so that readers can map them.
  Writer(parallel::Comm comm, std::string path, std::string mapped_group = "");
  ~Writer() override;

  void stream(const std::string& path, Element element, Index local_rows, Index width,
              const Producer& produce) override;
  /// On the root group.
  void attribute(const char* name, const std::string& value);
  void attribute(const char* name, int value);
  /// Waits until all that was written is on the disk.
  void flush();
  void commit();

  /// Local. The time spent so far, less that in producers.
  double seconds() const { return seconds_; }

 private:
  model::Handle create_dataset(const std::string& path, Element element, Index rows, Index width,
                               Index chunk_rows);
  void write_checksums(const std::vector<model::Checksum>& mine);
  void write_attribute(const char* name, hid_t type, const void* value);
  void reserve(Index more_bytes);
  void require(bool succeeded);

  std::string target_;
  std::string mapped_group_;
  std::optional<PendingFile> pending_;
  model::Handle file_;
  model::Handle dataset_;
  Index reserved_ = 0;
  double seconds_ = 0;
};

}  // namespace blendspace::store
