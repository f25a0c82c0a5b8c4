#pragma once

#include <memory>
#include <string>

#include "model/file.hpp"

namespace blendspace::model {

/// A whole dataset, checked at once, for loops that cannot afford an Array's look at each piece.
/// Its rows are numbers or structs of `Number`. It stays valid without its File, and copies share
/// it.
template <class Row, class Number = Row>
class Mapped {
 public:
  Mapped(const File& file, const std::string& path)
      : pages_(file.pages(path, element_of<Number>())),
        rows_(static_cast<const Row*>(pages_->rows(0, file.rows(path)))) {
    const std::size_t row_bytes = file.width(path) * sizeof(Number);
    if (row_bytes % sizeof(Row) != 0) file.fail_damaged(path);
    size_ = file.rows(path) * row_bytes / sizeof(Row);
  }

  std::size_t size() const { return size_; }
  const Row* data() const { return rows_; }
  const Row* begin() const { return data(); }
  const Row* end() const { return data() + size_; }
  const Row& operator[](std::size_t i) const { return data()[i]; }

 private:
  std::shared_ptr<const Pages> pages_;
  const Row* rows_;
  std::size_t size_ = 0;
};

}  // namespace blendspace::model
