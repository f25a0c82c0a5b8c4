#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "core/buffer.hpp"
#include "core/sorted.hpp"
#include "model/file.hpp"

namespace blendspace::model {

/// A dataset whose rows are numbers or structs of `Number`. It is opened, and each piece checked,
/// when it is first asked for. Any thread may ask.
template <class Row, class Number = Row>
class Array {
 public:
  Array(const File& file, std::string path) : file_(file), path_(std::move(path)) {}

  Index size() const { return pages().dataset().rows; }
  /// Of a dataset with one `Row` in each row.
  Row operator[](Index i) const { return *row(i); }
  std::span<const Row> span(Index first, Index end) const {
    return {rows(first, end - first), static_cast<std::size_t>(end - first)};
  }
  /// Of a table. Valid for as long as the file is open.
  const Row* row(Index i) const { return rows(i, 1); }
  const Row* rows(Index first, Index count) const {
    return static_cast<const Row*>(pages().rows(first, count));
  }

  /// The first position whose value is not below `value`, in an ascending array.
  Index lower_bound(Row value) const {
    return bisect(0, size(), [&](Index i) { return (*this)[i] < value; });
  }
  /// In an ascending array; -1 if it is not there.
  Index find(Row value) const {
    const Index place = lower_bound(value);
    return place < size() && (*this)[place] == value ? place : -1;
  }

  const Pages& pages() const {
    return *pages_.get([&] {
      std::shared_ptr<const Pages> opened = file_.pages(path_, element_of<Number>());
      if (opened->dataset().width * sizeof(Number) % sizeof(Row) != 0) file_.fail_damaged(path_);
      return opened;
    });
  }

 private:
  const File& file_;
  std::string path_;
  Lazy<std::shared_ptr<const Pages>> pages_;
};

/// For one pass over some rows of a large table, in ascending order. It holds one piece at a time,
/// where an Array would come to hold them all. For one thread.
template <class T>
class Cursor {
 public:
  explicit Cursor(const Dataset& dataset) : dataset_(dataset) {}

  /// Valid until the next call.
  const T* row(Index i) {
    if (i < first_ || i >= end_) {
      if (i < 0 || i >= dataset_.rows) dataset_.fail_damaged();
      const Index first = i / dataset_.piece_rows * dataset_.piece_rows;
      const Index count = std::min(dataset_.piece_rows, dataset_.rows - first);
      first_ = end_ = 0;
      piece_.resize(count * dataset_.width);
      dataset_.read(element_of<T>(), first, count, piece_.data());
      first_ = first;
      end_ = first + count;
    }
    return &piece_[(i - first_) * dataset_.width];
  }

 private:
  const Dataset& dataset_;
  Buffer<T> piece_;
  Index first_ = 0;
  Index end_ = 0;
};

/// A stored string table, read as an Array is.
class Strings {
 public:
  Strings(const File& file, const std::string& path)
      : bytes_(file, path + "/bytes"), offsets_(file, path + "/offsets") {}

  Index size() const { return offsets_.size() - 1; }
  std::string_view operator[](Index i) const {
    const Index* bounds = offsets_.rows(i, 2);
    const std::span<const char> text = bytes_.span(bounds[0], bounds[1]);
    return {text.data(), text.size()};
  }

  /// In a sorted table, the first position whose string is not below `text`.
  Index lower_bound(std::string_view text) const {
    return bisect(0, size(), [&](Index i) { return (*this)[i] < text; });
  }
  /// In a sorted table; -1 if it is not there.
  Index find(std::string_view text) const {
    const Index place = lower_bound(text);
    return place < size() && (*this)[place] == text ? place : -1;
  }

 private:
  Array<char> bytes_;
  Array<Index> offsets_;
};

}  // namespace blendspace::model
