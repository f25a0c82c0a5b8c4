#pragma once

#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "query/given/reading.hpp"
#include "query/predict/open_predictor.hpp"

namespace blendspace::query {

/// The assertions and descriptions that hold for some questions alone. It is immutable, so any
/// number of threads may ask with it, and the open model sees nothing of it.
///
/// A new concept is an item after the model's rows. So while there is a Given, no item is a column.
class Given {
 public:
  Given(std::shared_ptr<const OpenModel> opened, const GivenFiles& files, Warnings& warnings);
  Given(const Given&) = delete;
  Given& operator=(const Given&) = delete;
  ~Given();

  bool is_new(Item item) const { return item >= graph.stored_concepts(); }
  /// A new concept, or `no_item`.
  Item find(std::string_view text) const;
  /// These two are of a new concept.
  const std::string& label(Item item) const { return rows_.new_labels.at(item - first_new()); }
  int source_of(Item item) const { return rows_.additions.new_sources.at(item - first_new()); }
  /// Whether a given row states the triple, which may stand for a denial.
  bool states(Triple triple) const { return std::ranges::binary_search(rows_.stated, triple); }
  /// Whether it is a graph of its own: it names no stored concept, and it has answers for the slot.
  /// Then a question about one of its concepts is answered from among them.
  bool stands_apart(Slot slot) const { return slots_apart_.contains(slot); }

  /// The rows of U Σ of the concepts that it has brought, or changed much.
  const std::map<Concept, Vector>& placed() const;
  const predict::Predictor& extended_predictor() const;

 private:
  Item first_new() const { return graph.stored_concepts(); }

  std::shared_ptr<const OpenModel> opened_;
  GivenRows rows_;
  graph::Extension extension_;
  std::set<Slot> slots_apart_;
  Lazy<std::map<Concept, Vector>> placed_;
  Lazy<predict::ExtendedPredictor> extended_;

 public:
  const graph::Graph graph;
  const OpenPredictor predictor;
};

}  // namespace blendspace::query
