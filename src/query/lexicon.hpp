#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "query/space/space.hpp"

namespace blendspace::query {

/// Finds what a user's words stand for. An exact label always wins; then come other spellings.
class Lexicon {
 public:
  /// Where `require` has to guess, it says so in `warnings`.
  Lexicon(const model::Model& opened, std::vector<std::string>& warnings)
      : model_(opened),
        warnings_(warnings),
        alias_keys_(opened.file, "/aliases/keys"),
        alias_labels_(opened.file, "/aliases/labels") {}

  /// The item of that kind with just this label, or `no_item`.
  Item exact(std::string_view label, model::Kind kind = model::Kind::concept_label) const;
  /// A concept, however it is spelt, or `no_item`. Of bridged sources, `source` is tried first.
  Item find(std::string_view text, int source = any_source) const;
  /// The same, but for the last resort, for which all labels would have to be read.
  Item find_quickly(std::string_view text) const;
  /// A concept, a document or a column, with `preferred` first.
  /// @throws InputError with suggestions.
  Item require(std::string_view text, model::Kind preferred = model::Kind::concept_label) const;
  /// The concept that an alias leads to, or `no_item`.
  Item through_alias(std::string_view key) const;

  /// A position among the model's relations, or -1 if the text fits none or several.
  int find_relation(std::string_view text) const;
  int require_relation(std::string_view text) const;
  /// The source of that name; `any_source` for an empty one.
  int source_named(std::string_view name) const;

 private:
  std::vector<std::string> prefixes(std::string_view text, int source) const;
  Item spelt_otherwise(const std::string& prefix, std::string_view word) const;
  Item find_spelt(const std::string& clean, int source) const;
  /// The concepts that fold to the same as this one, the shortest label first.
  std::vector<Item> folding_alike(const std::string& clean, int source) const;
  Item by_stem(const std::string& clean) const;
  const std::unordered_multimap<std::string, Item>& folded() const;
  std::string suggestions(std::string_view text, model::Kind kind) const;

  const model::Model& model_;
  std::vector<std::string>& warnings_;
  model::Strings alias_keys_;
  model::Strings alias_labels_;
  mutable std::optional<std::unordered_multimap<std::string, Item>> folded_;
};

}  // namespace blendspace::query
