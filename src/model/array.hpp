#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/bisect.hpp"
#include "model/file.hpp"

namespace blendspace::model {

/// A dataset of which only the chunks that are asked for are read. They are kept, up to a bound.
template <class T>
class Array {
 public:
  Array(const File& file, std::string path) : file_(&file), path_(std::move(path)) {}

  Index size() const { return open().rows; }
  /// Of a flat array.
  T operator[](Index i) const { return *row(i); }
  /// Valid until the next call.
  const T* row(Index i) const {
    if (i < first_ || i >= end_) turn_to(i);
    return current_ + (i - first_) * shape_.width;
  }
  /// The first position from `low` whose value is not below `value`, in an ascending array.
  Index lower_bound(T value, Index low = 0) const {
    return bisect(low, size(), [&](Index i) { return (*this)[i] < value; });
  }

 private:
  static constexpr std::size_t most_kept_bytes = std::size_t{2} << 30;
  struct Shape {
    Index rows = -1;
    Index width = 1;
    Index page_rows = 1;
  };

  const Shape& open() const {
    if (shape_.rows < 0)
      shape_ = {file_->rows(path_), file_->width(path_), file_->chunk_rows(path_)};
    return shape_;
  }

  void turn_to(Index i) const {
    if (i < 0 || i >= size()) file_->fail_damaged(path_);
    first_ = end_ = 0;
    if (kept_bytes_ > most_kept_bytes) {
      pages_.clear();
      kept_bytes_ = 0;
    }
    if (pages_.empty()) pages_.resize(shape_.rows / shape_.page_rows + 1);
    const Index number = i / shape_.page_rows;
    const Index first = number * shape_.page_rows;
    const Index count = std::min(shape_.page_rows, shape_.rows - first);
    if (pages_[number].empty()) {
      Buffer<T> page(count * shape_.width);
      file_->read_into(path_, element_of<T>(), first, count, page.data());
      kept_bytes_ += page.size() * sizeof(T);
      pages_[number] = std::move(page);
    }
    current_ = pages_[number].data();
    first_ = first;
    end_ = first + count;
  }

  const File* file_;
  std::string path_;
  mutable Shape shape_;
  mutable std::vector<Buffer<T>> pages_;
  mutable std::size_t kept_bytes_ = 0;
  mutable const T* current_ = nullptr;
  mutable Index first_ = 0;
  mutable Index end_ = 0;
};

/// A stored string table, read likewise.
class Strings {
 public:
  Strings(const File& file, const std::string& path)
      : bytes_(file, path + "/bytes"), offsets_(file, path + "/offsets") {}

  Index size() const { return offsets_.size() - 1; }
  std::string operator[](Index i) const {
    std::string text;
    for (Index at = offsets_[i], end = offsets_[i + 1]; at < end; ++at) text += bytes_[at];
    return text;
  }
  /// In a sorted table; -1 if it is not there.
  Index find(std::string_view text) const {
    const Index place = bisect(0, size(), [&](Index i) { return (*this)[i] < text; });
    return place < size() && (*this)[place] == text ? place : -1;
  }

 private:
  Array<char> bytes_;
  Array<Index> offsets_;
};

}  // namespace blendspace::model
