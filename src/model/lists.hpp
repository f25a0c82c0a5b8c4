#pragma once

#include <span>

#include "model/mapped.hpp"

namespace blendspace::model {

/// Stored lists that lie side by side, with a dataset of where each starts. Each is checked when it
/// is read.
template <class Row, class Number = Row>
class StoredLists {
 public:
  StoredLists() = default;
  StoredLists(const Datasets& from, const std::string& starts, const std::string& rows)
      : starts_(from, starts, Checking::by_the_reader),
        rows_(from, rows, Checking::by_the_reader) {}

  Index size() const { return std::max<Index>(std::ssize(starts_) - 1, 0); }
  /// Empty for a number that no list has.
  std::span<const Row> operator[](Index i) const {
    if (i < 0 || i >= size()) return {};
    const std::span<const std::uint64_t> bounds = starts_.checked(i, i + 2);
    return rows_.checked(static_cast<Index>(bounds[0]), static_cast<Index>(bounds[1]));
  }

 private:
  Mapped<std::uint64_t> starts_;
  Mapped<Row, Number> rows_;
};

}  // namespace blendspace::model
