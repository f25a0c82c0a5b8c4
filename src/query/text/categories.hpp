#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "model/category_fit.hpp"
#include "model/category_tree.hpp"
#include "model/schema.hpp"
#include "query/text/corpus.hpp"

namespace blendspace::query {

struct Classified {
  /// For every category. Children add to their parents, so those of the roots add up to 1 unless a
  /// category has several. All are 0 for a text without known terms.
  Vector weights;
  /// The categories that the text gets, the surest first. None if it fits none.
  std::vector<Index> labels;
};

/// A model's categoriser, and its documents as trees of category weights.
class Categories {
 public:
  explicit Categories(const model::StoredModel& opened);

  bool exist() const { return exist_; }
  /// @throws InputError if the model has no categories.
  const model::CategoryTree& tree() const { return ontology().tree; }
  /// By id or by name. @throws InputError if there is none.
  Index require(std::string_view text) const;

  Classified classify(const Bag& text) const;
  /// The weights from the index, for the model's documents in their order.
  Vector of_document(Index document) const;
  /// Each indexed document's weight in one category.
  Vector weights_in(Index category) const;
  /// The cosine of each indexed document's tree with this one, both under square roots.
  Vector match(const Vector& weights) const;

 private:
  struct Ontology {
    model::CategoryTree tree;
    /// For each category, itself and all above it.
    std::vector<std::vector<Index>> lineages;
    /// The categories that had documents.
    std::vector<Index> trained;
    model::LabellingRule rule;
  };
  const Ontology& ontology() const {
    return ontology_.get([&] { return read_ontology(); });
  }
  Ontology read_ontology() const;
  std::vector<Index> labels_for(const Bag& text, const std::vector<double>& scores) const;
  template <class Visit>
  void for_each_weight(Index document, Visit visit) const;

  const model::StoredModel& model_;
  bool exist_;
  model::Array<double> term_weights_;
  model::Array<Index> starts_;
  model::Array<std::uint32_t> categories_;
  model::Array<float> weights_;
  model::Array<std::uint32_t> indexed_categories_;
  model::Array<float> indexed_weights_;
  Lazy<Ontology> ontology_;
};

}  // namespace blendspace::query
