#pragma once

#include <list>
#include <string>
#include <vector>

#include "core/pending_file.hpp"
#include "model/writing.hpp"

namespace blendspace::model {

/// An HDF5 file that one process writes, without MPI. Its large datasets start on pages. It gets
/// its name at `commit`, and vanishes without one. Every member throws InputError.
class SerialWriter {
 public:
  explicit SerialWriter(const std::string& path);

  /// A dataset whose rows are given in order, a few at a time. Several may be open together.
  class Rows {
   public:
    void append(const void* rows, Index count);

   private:
    friend SerialWriter;
    Rows(SerialWriter& writer, Handle dataset, Element element, Index width);
    /// Writes the rows that are waiting: all of them, or as many as make whole pieces.
    void flush(bool all);

    SerialWriter& writer_;
    Handle dataset_;
    Element element_;
    Index width_;
    Index row_bytes_;
    Index written_ = 0;
    std::string waiting_;
    std::vector<Checksum> checksums_;
  };
  Rows& create(const std::string& path, Element element, Index rows, Index width = flat);

  template <class Value>
  void attribute(const char* name, const Value& value) {
    const Hdf5Lock lock;
    require(write_attribute(file_.get(), name, value));
  }
  void commit();

 private:
  void require(bool succeeded) const;

  std::string target_;
  PendingFile pending_;
  Handle file_;
  std::list<Rows> datasets_;
  Index reserved_ = 0;
};

}  // namespace blendspace::model
