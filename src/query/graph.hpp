#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/contradictions.hpp"
#include "model/testimony.hpp"
#include "query/lexicon.hpp"

namespace blendspace::query {

using model::Edge;
using model::Feature;
using model::SourceEdge;

/// The names of the sources on either side of a triple. One that contradicts itself is on both.
struct Parties {
  std::vector<std::string> asserting;
  std::vector<std::string> denying;
};

/// Its values move as it grows.
template <class T>
using ItemMap = tsl::robin_pg_map<Item, T>;

/// The assertions that a model was built from, seen from their concepts. They are read from the
/// model's index where it has one, and are otherwise worked out from the blocks as they are needed.
class Graph {
 public:
  /// With `only_source`, its edges are those of that source alone.
  Graph(const model::Model& opened, const Lexicon& lexicon,
        std::optional<std::size_t> only_source = {});

  bool is_indexed() const { return is_indexed_; }
  /// By slot and then by `other`, with the weights that `model::Testimony` gives.
  std::span<const Edge> edges(Item named) const;
  std::span<const Edge> edges(Item named, model::Slot slot) const;
  /// Their number, without reading them.
  Index edge_count(Item named) const;
  /// The weight of an assertion; negative for a denial, and 0 if it is not known.
  double weight(Item named, model::Slot slot, Item other) const;
  /// Calls `visit(statements, testimony)` for each triple of the concept that a source has, by
  /// slot and then by `other`.
  template <class Visit>
  void for_each_testimony(Item named, Visit visit) const {
    model::for_each_testimony<SourceEdge>(statements(named), weights_, visit);
  }
  /// Of the statements on one triple.
  Parties parties(std::span<const SourceEdge> statements) const;
  Parties parties(Item named, model::Slot slot, Item other) const;
  /// The names of the sources that assert it, or if it is denied of those that deny it.
  std::vector<std::string> sources_of(Item named, model::Slot slot, Item other) const;

  /// The feature's own item, or `no_item`.
  Item feature(Item named, model::Slot slot) const;
  /// All features with this slot, by the concept that they name.
  std::span<const Feature> features(model::Slot slot) const;
  /// How many concepts fill the feature.
  Index degree(const Feature& feature) const;

 private:
  /// Each concept's edges, made when they are first needed. At most it grows to the size of the
  /// index that it stands in for. Kept in groups, so that concepts which are never asked cost next
  /// to nothing.
  static constexpr Index group_size = 256;
  struct EdgeGroup {
    std::unique_ptr<Lazy<std::vector<Edge>>[]> of_concept =
        std::make_unique<Lazy<std::vector<Edge>>[]>(group_size);
  };

  /// The concept's edges as each source has them, sorted by key.
  std::vector<SourceEdge> statements(Item named) const;
  model::Slot slot_in(std::string_view feature_label) const;
  std::vector<Edge> edges_from_blocks(Item named) const;
  std::vector<std::vector<Feature>> features_from_columns() const;

  const model::Model& model_;
  const Lexicon& lexicon_;
  std::optional<std::size_t> only_source_;
  /// The sources' relative weights.
  std::vector<double> weights_;
  bool is_indexed_;
  /// An index that does not list unequal weights was made without them, and its edges are not used.
  bool has_edges_;
  std::deque<model::Contradictions> contradictions_;
  model::Array<Index> first_edges_;
  model::Array<Edge, std::uint64_t> edges_;
  model::Array<Index> first_features_;
  model::Array<Feature, std::uint64_t> features_;
  Lazy<std::vector<Lazy<EdgeGroup>>> made_edges_;
  Lazy<std::vector<std::vector<Feature>>> made_features_;
};

}  // namespace blendspace::query
