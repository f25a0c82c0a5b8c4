#pragma once

#include <string_view>

#include "core/buffer.hpp"
#include "core/index.hpp"

namespace blendspace {

/// Strings stored end to end, as in the model file.
struct StringTable {
  Buffer<char> bytes;
  Buffer<std::uint64_t> offsets{0};

  std::size_t size() const { return offsets.size() - 1; }
  bool empty() const { return size() == 0; }
  std::string_view operator[](std::size_t i) const {
    return {bytes.data() + offsets[i], offsets[i + 1] - offsets[i]};
  }
  void push_back(std::string_view text) {
    bytes.insert(bytes.end(), text.begin(), text.end());
    offsets.push_back(bytes.size());
  }
  void append(const StringTable& more) {
    const std::uint64_t base = bytes.size();
    bytes.insert(bytes.end(), more.bytes.begin(), more.bytes.end());
    for (std::size_t i = 1; i < more.offsets.size(); ++i) offsets.push_back(base + more.offsets[i]);
  }
  bool operator==(const StringTable&) const = default;
};

/// `keys[i]` goes with `values[i]`.
struct StringPairs {
  StringTable keys;
  StringTable values;

  std::size_t size() const { return keys.size(); }
  void push_back(std::string_view key, std::string_view value) {
    keys.push_back(key);
    values.push_back(value);
  }
  /// Keeps the pairs for whose position `keep` holds.
  template <class Keep>
  void keep_if(Keep keep) {
    StringPairs kept;
    for (std::size_t i = 0; i < size(); ++i) {
      if (keep(i)) kept.push_back(keys[i], values[i]);
    }
    *this = std::move(kept);
  }

  void append(const StringPairs& more) {
    keys.append(more.keys);
    values.append(more.values);
  }
};

}  // namespace blendspace
