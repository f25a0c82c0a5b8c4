#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/buffer.hpp"
#include "core/element.hpp"
#include "core/index.hpp"
#include "model/checksums.hpp"
#include "model/hdf5.hpp"

namespace blendspace::model {

/// An HDF5 file, opened for reading without MPI and without locks. Every member throws InputError
/// for a file that is missing, foreign or damaged.
class File {
 public:
  explicit File(std::string path);

  const std::string& path() const { return path_; }
  hid_t handle() const { return file_.get(); }
  bool has(const std::string& path) const;
  Index rows(const std::string& path) const { return dataset(path).rows; }
  /// 1 for a flat array.
  Index width(const std::string& path) const { return dataset(path).width; }
  /// The rows that one checksum covers, which are best read together.
  Index chunk_rows(const std::string& path) const { return dataset(path).chunk_rows; }
  void read_into(const std::string& path, Element element, Index first, Index count,
                 void* out) const;

  template <class T>
  std::vector<T> whole(const std::string& path) const {
    std::vector<T> values(rows(path) * width(path));
    read_into(path, element_of<T>(), 0, rows(path), values.data());
    return values;
  }
  /// The whole dataset, checked. It is mapped if it is stored contiguously, and otherwise read.
  std::shared_ptr<const void> map(const std::string& path, Element element) const;
  std::string text(const std::string& path) const;
  /// A root attribute, a string or an integer, as text. Empty if there is none.
  std::string attribute(const char* name) const;
  struct Listed {
    std::string path;
    Element element;
    Index rows;
    Index width;
    bool is_flat;
  };
  /// Every dataset at or below `group`.
  std::vector<Listed> list(const std::string& group = "/") const;
  /// Reads every dataset at or below `group` against its checksums.
  void verify(const std::string& group = "/") const;

  [[noreturn]] void fail_damaged(const std::string& part) const;

 private:
  struct Dataset {
    Handle handle;
    Index rows = 0;
    Index width = 1;
    Index chunk_rows = 1;
    Element element = Element::uint8;
    bool is_flat = true;
    /// None in the files of release 1.
    std::vector<Checksum> checksums;
    /// Whether a chunk of zeros has been met, and found to belong there.
    mutable bool has_zero_rows = false;

    Index row_bytes() const { return width * static_cast<Index>(bytes_of(element)); }
  };
  const Dataset& dataset(const std::string& path) const;
  void read_stored(const std::string& path, const Dataset& data, Index first, Index count,
                   void* out) const;
  void check_rows(const std::string& path, const Dataset& data, Index first, Index end,
                  const char* bytes) const;
  bool could_hold_zeros(const std::string& path, const Dataset& data) const;
  void verify_unchunked(const std::string& path, const Dataset& data) const;

  std::string path_;
  Handle file_;
  Index size_ = 0;
  mutable std::map<std::string, Dataset> datasets_;
};

/// A dataset that is laid out for memory mapping has no checksum of HDF5's. It has this attribute
/// instead: the sum of the XXH3 hashes of its slabs of `hashed_rows` rows, each mixed with its
/// position.
inline constexpr const char* hash_attribute = "xxh3";
inline constexpr Index hashed_rows = 1024;

/// @throws InputError unless the file is a model in a format that this version reads.
void require_model(const File& file);

/// The dataset that turns U Σ onto the axes of the first model in a line of aligned ones, or null.
const char* aligning_rotation(const File& file);

}  // namespace blendspace::model
