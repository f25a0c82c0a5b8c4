#pragma once

#include <array>
#include <numeric>

#include "parallel/arrays.hpp"

/// Arrays that keep each rank's *part* apart, so that any rank can later read any part.
namespace blendspace::parallel {

/// Collective. To be written beside an array at `path`.
inline void write_part_size(ArraySink& sink, const std::string& path, Index rows) {
  sink.write(path + "_parts", std::array{rows});
}

/// Collective.
template <class Range>
void write_part(ArraySink& sink, const std::string& path, const Range& mine) {
  if constexpr (std::is_same_v<Range, StringTable>) {
    sink.write_strings(path, mine);
  } else {
    sink.write(path, mine);
  }
  write_part_size(sink, path, std::ssize(mine));
}

/// Local. One rank's part of each array.
class PartSource {
 public:
  PartSource(const ArraySource& whole, Index part) : whole_(whole), part_(part) {}

  /// Its first row, and its count.
  std::pair<Index, Index> range(const std::string& path) const {
    const Buffer<Index> sizes = whole_.read<Index>(path + "_parts", 0, part_ + 1);
    return {std::accumulate(sizes.begin(), sizes.end() - 1, Index{0}), sizes.back()};
  }
  template <class T>
  Buffer<T> read(const std::string& path) const {
    const auto [first, count] = range(path);
    return whole_.read<T>(path, first, count);
  }
  StringTable read_strings(const std::string& path) const {
    const auto [first, count] = range(path);
    return whole_.read_strings(path, first, count);
  }
  const ArraySource& whole() const { return whole_; }

 private:
  const ArraySource& whole_;
  Index part_;
};

}  // namespace blendspace::parallel
