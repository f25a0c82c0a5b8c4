#pragma once

#include <memory>
#include <string>

#include "model/file.hpp"

namespace blendspace::model {

/// A whole dataset in memory, as rows that are numbers or structs of `Number`. Immutable. It stays
/// valid without its File, and copies share it.
template <class Row, class Number = Row>
class Mapped {
 public:
  Mapped(const File& file, const std::string& path)
      : memory_(file.map(path, element_of<Number>())) {
    const std::size_t row_bytes = file.width(path) * sizeof(Number);
    if (row_bytes % sizeof(Row) != 0) file.fail_damaged(path);
    size_ = file.rows(path) * row_bytes / sizeof(Row);
  }

  std::size_t size() const { return size_; }
  const Row* data() const { return static_cast<const Row*>(memory_.get()); }
  const Row* begin() const { return data(); }
  const Row* end() const { return data() + size_; }
  const Row& operator[](std::size_t i) const { return data()[i]; }

 private:
  std::shared_ptr<const void> memory_;
  std::size_t size_ = 0;
};

}  // namespace blendspace::model
