#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "core/buffer.hpp"
#include "model/file.hpp"

namespace blendspace::model {

/// Datasets by their paths: those of a file, and those that were worked out in memory in place of
/// what it lacks.
class Datasets {
 public:
  Datasets() = default;
  Datasets(const File& file) : file_(file) {}

  bool has(const std::string& path) const {
    return held_.contains(path) || (file_ && file_->has(path));
  }
  template <class Row>
  void hold(const std::string& path, Buffer<Row> rows) {
    const auto owner = std::make_shared<const Buffer<Row>>(std::move(rows));
    held_[path] = {owner, std::as_bytes(std::span(*owner))};
  }
  const File& file() const { return file_.value(); }

 private:
  template <class Row, class Number>
  friend class Mapped;
  struct Held {
    std::shared_ptr<const void> owner;
    std::span<const std::byte> bytes;
  };
  std::optional<File> file_;
  std::map<std::string, Held> held_;
};

enum class Checking { at_once, by_the_reader };

/// A whole dataset at one address, for loops that cannot afford an Array's look at each piece. Its
/// rows are numbers or structs of `Number`. It stays valid without its file, and copies share it.
template <class Row, class Number = Row>
class Mapped {
 public:
  Mapped() = default;
  Mapped(const Datasets& from, const std::string& path, Checking checking = Checking::at_once) {
    if (const auto held = from.held_.find(path); held != from.held_.end()) {
      owner_ = held->second.owner;
      rows_ = reinterpret_cast<const Row*>(held->second.bytes.data());
      size_ = held->second.bytes.size() / sizeof(Row);
      return;
    }
    const File& file = from.file();
    const std::shared_ptr<const Pages> pages = file.pages(path, element_of<Number>());
    const std::size_t row_bytes = file.width(path) * sizeof(Number);
    if (row_bytes % sizeof(Row) != 0) file.fail_damaged(path);
    owner_ = pages;
    unchecked_ = checking == Checking::at_once ? nullptr : pages.get();
    rows_ = static_cast<const Row*>(pages->rows(0, unchecked_ == nullptr ? file.rows(path) : 0));
    size_ = file.rows(path) * row_bytes / sizeof(Row);
  }

  /// With `Checking::by_the_reader`, this must come before these rows are read.
  void check(Index first, Index end) const {
    if (unchecked_ != nullptr) unchecked_->rows(first, end - first);
  }

  /// Checks them, and gives them. For a dataset with one `Row` in each row.
  std::span<const Row> checked(Index first, Index end) const {
    check(first, end);
    return {rows_ + first, rows_ + end};
  }
  std::size_t size() const { return size_; }
  const Row* data() const { return rows_; }
  const Row* begin() const { return data(); }
  const Row* end() const { return data() + size_; }
  const Row& operator[](std::size_t i) const { return data()[i]; }

 private:
  std::shared_ptr<const void> owner_;
  const Pages* unchecked_ = nullptr;
  const Row* rows_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace blendspace::model
