#pragma once

#include <tsl/robin_map.h>
#include <span>
#include <string>
#include <string_view>

#include <memory>
#include <vector>

#include "query/lexicon.hpp"

namespace blendspace::query {

/// Its values move as it grows.
template <class T>
using ItemMap = tsl::robin_pg_map<Item, T>;

/// An assertion seen from one of its concepts: `other` fills the open slot of the feature that
/// names that concept.
struct Edge {
  model::Slot slot;
  float weight;
  Item other;
};

struct Feature {
  Item item;
  Item named;
};

/// The assertions that a model was built from, read a concept at a time.
class Graph {
 public:
  Graph(const model::Model& opened, const Lexicon& lexicon) : model_(opened), lexicon_(lexicon) {}

  /// By slot and then by `other`, with the sources' weights added up.
  const std::vector<Edge>& edges(Item named) const;
  std::span<const Edge> edges(Item named, model::Slot slot) const;
  /// The summed weight of an assertion; negative for a denial, and 0 if it is not known.
  double weight(Item named, model::Slot slot, Item other) const;
  /// The names of the sources that have the assertion.
  std::vector<std::string> sources_of(Item named, model::Slot slot, Item other) const;

  /// The feature's own item, or `no_item`.
  Item feature(Item named, model::Slot slot) const;
  /// All features with this slot, by the concept that they name.
  const std::vector<Feature>& features(model::Slot slot) const;
  /// How many concepts fill the feature.
  Index degree(const Feature& feature, model::Slot slot) const;

 private:
  template <class Visit>
  void for_each_cell(Item named, Visit visit) const;
  model::Slot slot_in(std::string_view feature_label) const;

  const model::Model& model_;
  const Lexicon& lexicon_;
  mutable ItemMap<std::unique_ptr<std::vector<Edge>>> edges_;
  mutable std::vector<std::vector<Feature>> features_;
};

}  // namespace blendspace::query
