#include "query/text/categories.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "model/schema.hpp"
#include "text/labels.hpp"

namespace blendspace::query {

Categories::Categories(const model::Model& opened)
    : model_(opened),
      exist_(opened.file.has(model::schema::category_ids)),
      term_weights_(opened.file, model::schema::term_weights),
      starts_(opened.file, model::schema::classifier_starts),
      categories_(opened.file, model::schema::classifier_categories),
      weights_(opened.file, model::schema::classifier_weights),
      indexed_categories_(opened.file, model::schema::document_categories),
      indexed_weights_(opened.file, model::schema::document_weights) {}

Categories::Ontology Categories::read_ontology() const {
  const model::File& file = model_.file;
  if (!exist()) fail("{} has no categories; build it with --ontology FILE", file.path());
  const model::Strings ids(file, model::schema::category_ids);
  const model::Strings names(file, model::schema::category_names);
  const model::Array<Index> starts(file, model::schema::first_parents);
  const model::Array<Index> parents(file, model::schema::parents);
  model::CategoryTree read{.levels = file.whole<Index>(model::schema::category_levels)};
  for (Index c = 0; c < ids.size(); ++c) {
    read.ids.emplace_back(ids[c]);
    read.names.emplace_back(names[c]);
    read.parents.emplace_back();
    for (Index i = starts[c]; i < starts[c + 1]; ++i) read.parents.back().push_back(parents[i]);
  }
  read.index_names();
  std::vector<std::vector<Index>> lineages(read.size());
  for (Index c = 0; c < ids.size(); ++c) lineages[c] = read.lineage(c);
  return {std::move(read), std::move(lineages),
          file.whole<Index>(model::schema::trained_categories)};
}

Index Categories::require(std::string_view text) const {
  if (const Index found = tree().find(text); found >= 0) return found;
  const std::string folded = text::fold_label(text);
  for (const auto* spellings : {&tree().names, &tree().ids}) {
    const auto found = std::ranges::find(
        *spellings, folded, [](const std::string& name) { return text::fold_label(name); });
    if (found != spellings->end()) return found - spellings->begin();
  }
  fail("the ontology has no category '{}'; give an id or a name that `blendspace classify` prints",
       text::excerpt(text));
}

Vector Categories::classify(const Bag& text) const {
  std::vector<double> scores(tree().size(), 0.0);
  double squares = 0;
  for (const auto& [row, count] : text.counts) {
    const double value = std::log1p(count) * term_weights_[row];
    squares += value * value;
    for (Index i = starts_[row], end = starts_[row + 1]; i < end; ++i)
      scores.at(categories_[i]) += value * weights_[i];
  }
  Vector weights(scores.size(), 0.0F);
  if (squares == 0) return weights;
  double total = 0;
  for (const Index c : ontology().trained)
    total += scores[c] = std::exp(model::category_sharpness * scores[c] / std::sqrt(squares));
  for (const Index c : ontology().trained) {
    for (const Index above : ontology().lineages[c])
      weights[above] += static_cast<float>(scores[c] / total);
  }
  return weights;
}

/// Calls `visit(category, weight)`, and may do so several times for one category.
template <class Visit>
void Categories::for_each_weight(Index document, Visit visit) const {
  const std::uint32_t* categories = indexed_categories_.row(document);
  const float* weights = indexed_weights_.row(document);
  for (Index i = 0; i < model::indexed_categories && weights[i] > 0; ++i) {
    for (const Index above : ontology().lineages.at(categories[i])) visit(above, weights[i]);
  }
}

Vector Categories::of_document(Index document) const {
  Vector weights(tree().size(), 0.0F);
  for_each_weight(document, [&](Index category, float weight) { weights[category] += weight; });
  return weights;
}

Vector Categories::weights_in(Index category) const {
  ontology();
  Vector weights(indexed_weights_.size(), 0.0F);
  for (Index d = 0; d < std::ssize(weights); ++d)
    for_each_weight(d, [&](Index c, float weight) { weights[d] += c == category ? weight : 0; });
  return weights;
}

Vector Categories::match(const Vector& weights) const {
  Vector held(tree().size(), 0.0F);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  Vector cosines(indexed_weights_.size(), 0.0F);
  for (Index d = 0; d < std::ssize(cosines); ++d) {
    double sum = 0;
    double product = 0;
    for_each_weight(d, [&](Index c, float weight) {
      held[c] += weight;
      sum += weight;
    });
    for_each_weight(d, [&](Index c, float /*weight*/) {
      product += std::sqrt(std::exchange(held[c], 0.0F) * weights[c]);
    });
    if (sum * total > 0) cosines[d] = static_cast<float>(product / std::sqrt(sum * total));
  }
  return cosines;
}

}  // namespace blendspace::query
