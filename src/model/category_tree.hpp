#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/index.hpp"

namespace blendspace::model {

/// Marks a document's label as a field of a delimited file, which may list several.
inline constexpr char list_mark = '\x1F';

/// An ontology's categories, sorted by id. Small by construction, so every rank holds it.
struct CategoryTree {
  std::size_t size() const { return ids.size(); }
  /// By id, or else by name; -1 if it has neither.
  /// @throws InputError if several categories have that name.
  Index find(std::string_view id) const;

  /// The labels that one of a document's stands for. A list is split at semicolons, bars and
  /// commas, except where the tree has the words on both sides as one label.
  std::vector<std::string> labels_in(std::string_view written) const;

  /// The category and all above it, each once.
  std::vector<Index> lineage(Index category) const;

  /// To be called once the names are there.
  void index_names();

  std::vector<std::string> ids;
  std::vector<std::string> names;
  std::vector<std::vector<Index>> parents;
  /// 1 for a root, and otherwise one more than the nearest parent's.
  std::vector<Index> levels;
  /// The categories in the order of their names.
  std::vector<Index> by_name;
};

/// A document's categoriser scores become weights by a softmax at this sharpness.
inline constexpr double category_sharpness = 22;

/// How many categories the index keeps for each document.
inline constexpr Index indexed_categories = 16;

}  // namespace blendspace::model
