#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/schema.hpp"
#include "query/space/space.hpp"
#include "query/spellings.hpp"

namespace blendspace::query {

/// What the user should hear beside an answer.
using Warnings = std::vector<std::string>;

/// @throws InputError for a user's text that is not UTF-8.
void require_utf8(std::string_view text);

/// Finds what a user's words stand for. An exact label always wins; then come other spellings.
class Lexicon {
 public:
  explicit Lexicon(const model::StoredModel& opened)
      : spellings(opened),
        model_(opened),
        alias_keys_(opened.file, model::schema::Pairs(model::schema::aliases).keys),
        alias_labels_(opened.file, model::schema::Pairs(model::schema::aliases).labels) {}

  /// The item of that kind with just this label, or `no_item`.
  Item exact(std::string_view label, model::Kind kind = model::Kind::concept_label) const;
  /// A concept, however it is spelt, or `no_item`. Of bridged sources, `source` is tried first.
  Item find(std::string_view text, int source = any_source) const;
  /// The same, but for the last resort, for which a model without an index must read all labels.
  Item find_quickly(std::string_view text) const;
  /// A concept, a document or a column, with `preferred` first.
  /// Where it has to guess, it adds to `warnings`.
  /// @throws InputError with suggestions.
  Item require(std::string_view text, Warnings& warnings,
               model::Kind preferred = model::Kind::concept_label) const;
  /// The same, but a phrase that the model lacks stands for all the concepts within it, and not
  /// just for the last. Either way the model must know each of its words.
  std::vector<Item> require_parts(std::string_view text, Warnings& warnings,
                                  model::Kind preferred) const;
  /// The concepts within a sentence, in the source that knows the most of its words.
  Stems::Parts concepts_in(std::string_view text) const;
  /// The concept that an alias leads to, or `no_item`.
  Item through_alias(std::string_view key) const;
  /// For a text that stands for nothing: the labels that are spelt nearly so, or other advice.
  std::string remedy_for(std::string_view text, model::Kind kind) const;

  /// A position among the model's relations, or -1 if the text fits none or several.
  int find_relation(std::string_view text) const;
  int require_relation(std::string_view text) const;
  /// The source of that name; `any_source` for an empty one.
  int source_named(std::string_view name) const;

  const Spellings spellings;

 private:
  std::vector<std::string> prefixes(std::string_view text, int source) const;
  Item spelt_otherwise(const std::string& prefix, std::string_view word) const;
  Item find_spelt(const std::string& clean, int source) const;
  /// The concepts that fold to the same as this one, the shortest label first.
  std::vector<Item> folding_alike(const std::string& clean, int source) const;
  /// As `require`, for a text that is one item; otherwise `no_item`.
  Item find_whole(std::string_view text, Warnings& warnings, model::Kind preferred) const;
  /// @throws InputError with suggestions, unless it is a phrase of known words.
  std::vector<Item> require_phrase(std::string_view text, model::Kind preferred) const;

  /// The warning for a text that was guessed to mean these.
  std::string taken_as(std::string_view text, std::span<const Item> items) const;
  std::string suggestions(std::string_view text, model::Kind kind) const;
  /// A phrase with each unknown word replaced by the nearest concept, or nothing.
  std::string respelt_phrase(std::string_view text) const;
  std::vector<Item> spelt_nearly(std::string_view text) const;

  const model::StoredModel& model_;
  Stems stems_{model_, spellings};

  model::Strings alias_keys_;
  model::Strings alias_labels_;
};

}  // namespace blendspace::query
