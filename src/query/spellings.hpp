#pragma once

#include <array>
#include <functional>
#include <string_view>
#include <vector>

#include "core/string_table.hpp"
#include "model/model.hpp"
#include "query/vector.hpp"

namespace blendspace::query {

/// Insertions, deletions, changes and swaps of neighbours; anything past `most` counts as `most`
/// + 1.
std::size_t edit_distance(std::string_view a, std::string_view b, std::size_t most);

/// The concepts by their *keys*: their labels as `text::fold_label` spells them, each after its
/// source's prefix if it has one. Most labels are their own keys and are sorted already, so only
/// the others have an index. A model that lacks it gets one in memory.
class Spellings {
 public:
  explicit Spellings(const model::StoredModel& opened);

  using Visit = std::function<void(std::string_view key, Item item)>;
  std::vector<Item> with_key(std::string_view key) const;
  void for_each_starting(std::string_view start, const Visit& visit) const;
  /// The keys that are `prefix` and a word within `most` edits of `word`. It leaves every run of
  /// keys whose shared start is too far off, and so reads few of them.
  void for_each_near(std::string_view prefix, std::string_view word, std::size_t most,
                     const Visit& visit) const;

 private:
  /// Sorted keys. An item is `no_item` where the key does not stand for a concept.
  struct List {
    Index size;
    std::function<std::string_view(Index)> key;
    std::function<Item(Index)> item;
  };
  struct MadeIndex {
    StringTable keys;
    std::vector<Item> items;
  };
  std::array<List, 2> lists() const;
  MadeIndex make_index() const;

  const model::StoredModel& model_;
  bool is_stored_;
  model::Strings stored_keys_;
  model::Array<Index> stored_rows_;
  Lazy<MadeIndex> made_;
};

}  // namespace blendspace::query
