#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "model/pages.hpp"

namespace blendspace::model {

/// An HDF5 file, opened for reading without MPI and without locks on the disk. Any thread may call
/// any member. Each throws InputError for a file that is missing, foreign or damaged.
class File {
 public:
  explicit File(std::string path);

  const std::string& path() const { return opened_->origin.path; }
  bool has(const std::string& path) const;
  const Dataset& dataset(const std::string& path) const;
  /// They keep the file open, and all who ask for the same ones share them.
  std::shared_ptr<const Pages> pages(const std::string& path, Element element) const;

  Index rows(const std::string& path) const { return dataset(path).rows; }
  Index width(const std::string& path) const { return dataset(path).width; }
  template <class T>
  std::vector<T> whole(const std::string& path) const {
    std::vector<T> values(rows(path) * width(path));
    dataset(path).read(element_of<T>(), 0, rows(path), values.data());
    return values;
  }
  std::string text(const std::string& path) const;
  /// A root attribute, a string or an integer, as text. Empty if there is none.
  std::string attribute(const char* name) const;

  /// Every dataset at or below `group`.
  std::vector<const Dataset*> list(const std::string& group = "/") const;
  /// Reads all of those against their checksums.
  void verify(const std::string& group = "/") const;
  /// Mapped pages are checked once, so a file that has been written over since would be believed.
  /// This notices that, for the cost of one system call.
  void require_unchanged() const;

  [[noreturn]] void fail_damaged(const std::string& part) const {
    opened_->origin.fail_damaged(part);
  }

 private:
  /// The maps only grow, under the Hdf5Lock.
  struct Opened {
    Origin origin;
    std::map<std::string, Dataset> datasets;
    std::map<std::pair<std::string, Element>, Pages> pages;
    std::atomic<Index> checked_at = 0;
  };
  std::shared_ptr<Opened> opened_;
};

/// @throws InputError unless the file is a model in a format that this version reads.
void require_model(const File& file);

/// Whether the source has texts whose words are stored in their order.
bool has_word_order(const File& file, std::size_t source);

/// The dataset that turns U Σ onto the axes of the first model in a line of aligned ones, or null.
const char* aligning_rotation(const File& file);

}  // namespace blendspace::model
