#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graph/graph.hpp"
#include "model/contradictions.hpp"
#include "model/model.hpp"

namespace blendspace::graph {

using model::SourceEdge;

/// The names of the sources on either side of a triple. One that contradicts itself is on both.
struct Parties {
  std::vector<std::string> asserting;
  std::vector<std::string> denying;
};

/// What each source states, as the matrix's blocks have it. Any thread may ask.
class Statements {
 public:
  explicit Statements(const model::StoredModel& opened);

  /// Calls `visit(statements, testimony)` for each triple of the concept that a source has, by
  /// slot and then by its other end.
  template <class Visit>
  void for_each_testimony(model::Item named, Visit visit) const {
    model::for_each_testimony<SourceEdge>(of(named), weights_, visit);
  }
  /// Of the statements on one triple.
  Parties parties(std::span<const SourceEdge> statements) const;
  Parties parties(Triple triple) const;

  /// Works out the whole graph, or that of one source alone.
  Arrays lay_out_graph(std::optional<std::size_t> only_source = {}) const;

 private:
  /// Sorted by key.
  std::vector<SourceEdge> of(model::Item named) const;
  /// Appends those of one source in the columns from `first` to `end`.
  void append(model::Item named, std::uint32_t source, Index first, Index end,
              std::vector<SourceEdge>& all) const;

  const model::StoredModel& model_;
  std::vector<double> weights_;
  std::deque<model::Contradictions> contradictions_;
};

/// A model's graph, which is opened when it is first needed. One that the file does not hold is
/// worked out from the statements, and that of a slim copy is empty.
class OpenGraph {
 public:
  OpenGraph(const model::StoredModel& opened, const Statements& statements)
      : model_(opened), statements_(statements) {}

  const Graph& operator*() const;
  const Graph* operator->() const { return &**this; }
  /// The model's datasets, in which rules speak of this graph.
  const model::Datasets& datasets() const;

 private:
  const model::StoredModel& model_;
  const Statements& statements_;
  Lazy<model::Datasets> datasets_;
  Lazy<Graph> graph_;
};

inline RelationCodes codes_of(const model::StoredModel& model) {
  return {static_cast<Relation>(model.relations.size())};
}

}  // namespace blendspace::graph
