#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>
#include <utility>

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/index.hpp"
#include "core/random.hpp"
#include "core/string_table.hpp"

namespace blendspace {

/// Numbers strings in the order in which they first come. A string costs its bytes and about 50
/// more.
class Interner {
 public:
  /// The string's number, and whether it is new.
  std::pair<LocalIndex, bool> add(std::string_view text) {
    const Key key = key_of(text);
    Slot& slot = slots_[position(text, key)];
    if (slot.id != vacant) return {slot.id, false};
    const auto id = static_cast<LocalIndex>(strings_.size());
    if (id == vacant) fail("one rank has met over 4 billion labels; use more ranks");
    slot = {key.low, key.high, id};
    strings_.push_back(text);
    if (3 * strings_.size() > 2 * slots_.size()) grow();
    return {id, true};
  }

  /// The string's number, or `vacant`.
  LocalIndex find(std::string_view text) const { return slots_[position(text, key_of(text))].id; }

  /// Starts fetching what `add` or `find` will need for this string.
  void prefetch(std::string_view text) const {
    const Key key = key_of(text);
    __builtin_prefetch(&slots_[home(key.low, key.high)]);
  }

  const StringTable& strings() const { return strings_; }
  StringTable take() && {
    release(slots_);
    return std::move(strings_);
  }

  static constexpr LocalIndex vacant = std::numeric_limits<LocalIndex>::max();

 private:
  /// A short string is its own key, so that finding it misses the cache once. A long one has its
  /// hash, and either has its length in the top byte.
  struct Key {
    std::uint64_t low;
    std::uint32_t high;
  };
  static constexpr std::size_t longest_inline = 11;

  struct Slot {
    std::uint64_t low;
    std::uint32_t high;
    LocalIndex id;
  };

  static Key key_of(std::string_view text) {
    const std::size_t size = text.size();
    if (size > longest_inline) return {hash(text), 0xFF000000};
    const auto word = [&](std::size_t at) {
      std::uint32_t bytes = 0;
      std::memcpy(&bytes, text.data() + at, sizeof bytes);
      return bytes;
    };
    const auto byte = [&](std::size_t at) -> std::uint32_t {
      return static_cast<unsigned char>(text[at]);
    };
    const auto length = static_cast<std::uint32_t>(size) << 24;
    if (size < 4)
      return {size > 0 ? byte(0) << 16 | byte(size / 2) << 8 | byte(size - 1) : 0, length};
    return {std::uint64_t{word(0)} << 32 | word(std::min<std::size_t>(4, size - 4)),
            length | byte(size - 3) << 16 | byte(size - 2) << 8 | byte(size - 1)};
  }

  std::size_t home(std::uint64_t low, std::uint32_t high) const {
    return mix(low ^ high * 0x9e3779b97f4a7c15ULL) & (slots_.size() - 1);
  }

  std::size_t position(std::string_view text, Key key) const {
    const auto holds = [&](const Slot& slot) {
      return slot.low == key.low && slot.high == key.high &&
             (text.size() <= longest_inline || strings_[slot.id] == text);
    };
    std::size_t at = home(key.low, key.high);
    while (slots_[at].id != vacant && !holds(slots_[at])) at = (at + 1) & (slots_.size() - 1);
    return at;
  }

  void grow() {
    const Buffer<Slot> old =
        std::exchange(slots_, Buffer<Slot>(2 * slots_.size(), Slot{0, 0, vacant}));
    for (const Slot& slot : old) {
      if (slot.id == vacant) continue;
      std::size_t at = home(slot.low, slot.high);
      while (slots_[at].id != vacant) at = (at + 1) & (slots_.size() - 1);
      slots_[at] = slot;
    }
  }

  Buffer<Slot> slots_ = Buffer<Slot>(64, Slot{0, 0, vacant});
  StringTable strings_;
};

}  // namespace blendspace
