#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/string_table.hpp"
#include "model/model.hpp"
#include "query/vector.hpp"
#include "text/analyser.hpp"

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

/// Finds concepts by the stems of their words, and without regard to stop words: `dog` for `dogs`,
/// and `ride bicycle` for `riding a bicycle`. In a bridged model, `prefix` names the source to look
/// in.
class Stems {
 public:
  Stems(const model::StoredModel& opened, const Spellings& spellings)
      : model_(opened), spellings_(spellings) {}

  /// The shortest concept that has just the stems of the text, or `no_item`.
  Item find(const std::string& prefix, std::string_view text) const;

  struct Parts {
    std::vector<Item> concepts;
    /// The words that are in none of those, and how many are.
    std::vector<std::string> unknown;
    Index known_words = 0;
  };
  /// The concepts within a text, from left to right, each as long as it can be.
  Parts parts(const std::string& prefix, std::string_view text) const;

 private:
  using Terms = std::span<const text::Analyser::Term>;
  text::Analyser make_analyser() const;
  Item find_terms(const text::Analyser& analyser, const std::string& prefix, Terms terms) const;

  const model::StoredModel& model_;
  const Spellings& spellings_;
  Pool<text::Analyser> analysers_;
};

}  // namespace blendspace::query
