#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "query/session.hpp"

/// Places what the model has not seen, without changing the model.
namespace blendspace::query {

struct Placement {
  /// In the coordinates of U Σ and V Σ; for topics, the proportions.
  Vector coordinates;
  /// The share of its weighted cells' squared norm that lies outside the axes. For topics, the
  /// share of its words that the model lacks.
  double unexplained = 1;
  /// The terms, columns or features that the model lacks.
  std::vector<std::string> unknown;

  /// Where it lies among the vectors of `Space`.
  Vector direction(const model::Model& model) const;
};

/// A new row or document, as a reader found it.
struct NewItem {
  std::string label;
  model::Content content = model::Content::documents;
  std::string text;
  /// Terms of a bag of words, or columns of a row, with their values.
  std::vector<std::pair<std::string, double>> cells;
  struct Assertion {
    std::string relation;
    std::string other;
    model::Side open;
    double weight;
  };
  /// `open` is the side that the new concept takes.
  std::vector<Assertion> assertions;
  std::vector<std::string> categories;
};

class Placer {
 public:
  explicit Placer(const Session& session) : session_(session), model_(session.model) {}

  Bag bag_of(const NewItem& document) const;
  Placement place(const NewItem& item) const;
  Placement place(const Bag& document) const;
  /// Topic proportions by a fixed number of EM steps from a uniform start, the topics held fixed.
  Vector topic_proportions(const std::map<Item, double>& counts) const;

 private:
  Placement project(const std::map<Item, double>& cells, bool of_rows) const;
  Placement project_centred(const std::map<Item, double>& cells, bool of_rows) const;
  void add_row_cells(std::size_t block, const std::map<Item, double>& raw,
                     std::map<Item, double>& cells) const;

  const Session& session_;
  const model::Model& model_;
  /// Of a PCA model: the means, their coordinates, and their sum of squares.
  mutable std::vector<double> means_;
  mutable std::vector<double> centre_;
  mutable double mean_squares_ = 0;
  mutable std::vector<double> prior_;
};

}  // namespace blendspace::query
