#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "core/index.hpp"

namespace blendspace::model {

/// An ontology's categories, sorted by id. Small by construction, so every rank holds it.
struct CategoryTree {
  std::size_t size() const { return ids.size(); }
  /// By id, or else by name; -1 if it has neither.
  Index find(std::string_view id) const {
    const auto found = std::lower_bound(ids.begin(), ids.end(), id);
    if (found != ids.end() && *found == id) return found - ids.begin();
    const auto named = std::find(names.begin(), names.end(), id);
    return named != names.end() ? named - names.begin() : -1;
  }
  /// The category and all above it, each once.
  std::vector<Index> lineage(Index category) const {
    std::vector<Index> all{category};
    for (std::size_t i = 0; i < all.size(); ++i) {
      for (const Index parent : parents[all[i]]) {
        if (std::ranges::count(all, parent) == 0) all.push_back(parent);
      }
    }
    return all;
  }

  std::vector<std::string> ids;
  std::vector<std::string> names;
  std::vector<std::vector<Index>> parents;
  /// 1 for a root, and otherwise one more than the nearest parent's.
  std::vector<Index> levels;
};

/// A document's categoriser scores become weights by a softmax at this sharpness.
inline constexpr double category_sharpness = 22;

/// How many categories the index keeps for each document.
inline constexpr Index indexed_categories = 16;

}  // namespace blendspace::model
