#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "model/category_tree.hpp"
#include "query/text/corpus.hpp"

namespace blendspace::query {

/// A model's categoriser, and its documents as trees of category weights.
class Categories {
 public:
  explicit Categories(const model::Model& opened);

  bool exist() const { return model_.file.has("/categories/ids"); }
  /// @throws InputError if the model was built without an ontology.
  const model::CategoryTree& tree() const;
  /// By id or by name. @throws InputError if there is none.
  Index require(std::string_view text) const;

  /// A weight for every category. Children add to their parents, so those of the roots add up to 1
  /// unless a category has several. All are 0 for a text without known terms.
  Vector classify(const Bag& text) const;
  /// The same from the index, for the model's documents in their order.
  Vector of_document(Index document) const;
  /// Each indexed document's weight in one category.
  Vector weights_in(Index category) const;
  /// The cosine of each indexed document's tree with this one, both under square roots.
  Vector match(const Vector& weights) const;

 private:
  template <class Visit>
  void for_each_weight(Index document, Visit visit) const;

  const model::Model& model_;
  model::Array<double> term_weights_;
  model::Array<Index> starts_;
  model::Array<std::uint32_t> categories_;
  model::Array<float> weights_;
  model::Array<std::uint32_t> indexed_categories_;
  model::Array<float> indexed_weights_;
  mutable std::optional<model::CategoryTree> tree_;
  mutable std::vector<std::vector<Index>> lineages_;
  mutable std::vector<Index> trained_;
};

}  // namespace blendspace::query
