#pragma once

#include <cstring>
#include <limits>
#include <utility>

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/string_table.hpp"

namespace blendspace {

/// Numbers strings in the order in which they first come. A string costs its bytes and about 30
/// more.
class Interner {
 public:
  /// The string's number, and whether it is new.
  std::pair<LocalIndex, bool> add(std::string_view text) {
    const std::uint64_t code = hash(text);
    Slot& slot = slots_[position(text, code)];
    if (slot.id != vacant) return {slot.id, false};
    const auto id = static_cast<LocalIndex>(strings_.size());
    if (id == vacant) fail("one rank has met over 4 billion labels; use more ranks");
    slot = {static_cast<std::uint32_t>(code), id};
    strings_.push_back(text);
    if (2 * strings_.size() > slots_.size()) grow();
    return {id, true};
  }
  /// The string's number, or `vacant`.
  LocalIndex find(std::string_view text) const { return slots_[position(text, hash(text))].id; }

  const StringTable& strings() const { return strings_; }
  StringTable take() && {
    release(slots_);
    return std::move(strings_);
  }

  static constexpr LocalIndex vacant = std::numeric_limits<LocalIndex>::max();

 private:
  struct Slot {
    std::uint32_t code;
    LocalIndex id;
  };

  std::size_t position(std::string_view text, std::uint64_t code) const {
    const auto low = static_cast<std::uint32_t>(code);
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = low & mask;
    while (slots_[at].id != vacant && (slots_[at].code != low || strings_[slots_[at].id] != text))
      at = (at + 1) & mask;
    return at;
  }

  void grow() {
    const Buffer<Slot> old =
        std::exchange(slots_, Buffer<Slot>(2 * slots_.size(), Slot{0, vacant}));
    const std::size_t mask = slots_.size() - 1;
    for (const Slot& slot : old) {
      if (slot.id == vacant) continue;
      std::size_t at = slot.code & mask;
      while (slots_[at].id != vacant) at = (at + 1) & mask;
      slots_[at] = slot;
    }
  }

  Buffer<Slot> slots_ = Buffer<Slot>(64, Slot{0, vacant});
  StringTable strings_;
};

}  // namespace blendspace
