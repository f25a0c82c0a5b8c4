#include "query/text/categories.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>

#include "core/error.hpp"
#include "model/older/gaps.hpp"
#include "text/labels.hpp"

namespace blendspace::query {

Categories::Categories(const model::StoredModel& opened)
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
  if (!exist())
    fail("{} has no categories; build it from documents that have a `label` or `labels`",
         file.path());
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
          file.whole<Index>(model::schema::trained_categories), model::older::labelling_rule(file)};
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

std::vector<Index> Categories::labels_for(const Bag& text,
                                          const std::vector<double>& scores) const {
  const Ontology& known = ontology();
  const Index best = std::ranges::max(known.trained, {}, [&](Index c) { return scores[c]; });
  const auto [highest_rarity, unknown_rarity, most_labels] = known.rule.limits;
  model::Novelty novelty;
  for (const auto& [row, count] : text.counts) {
    const double weight = term_weights_[row];
    if (weight > 0 || unknown_rarity > 0)
      novelty.add(count, weight > 0 ? weight : unknown_rarity, weight > 0);
  }
  for (std::size_t i = 0; i < text.unknown.size() && unknown_rarity > 0; ++i)
    novelty.add(1, unknown_rarity, false);
  if (!novelty.fits(highest_rarity, scores[best])) return {};

  const auto scaled = [&](Index c) { return scores[c] / known.rule.scales.at(c); };
  const double needed =
      model::further_label_score +
      model::further_label_share * scaled(std::ranges::max(known.trained, {}, scaled));
  Best further(std::llround(most_labels));
  for (const Index c : known.trained) {
    if (c != best && scaled(c) >= needed) further.offer(c, scaled(c));
  }
  std::vector<Index> labels{best};
  for (const Scored& each : further.take()) {
    if (static_cast<double>(labels.size()) < most_labels) labels.push_back(each.item);
  }
  return labels;
}

Classified Categories::classify(const Bag& text) const {
  std::vector<double> scores(tree().size(), 0.0);
  double squares = 0;
  for (const auto& [row, count] : text.counts) {
    const double value = std::log1p(count) * term_weights_[row];
    squares += value * value;
    for (Index i = starts_[row], end = starts_[row + 1]; i < end; ++i)
      scores.at(categories_[i]) += value * weights_[i];
  }
  Vector weights(scores.size(), 0.0F);
  if (squares == 0) return {weights};
  for (double& score : scores) score /= std::sqrt(squares);
  const std::vector<Index> labels = labels_for(text, scores);
  double total = 0;
  for (const Index c : ontology().trained)
    total += scores[c] = std::exp(model::category_sharpness * scores[c]);
  for (const Index c : ontology().trained) {
    for (const Index above : ontology().lineages[c])
      weights[above] += static_cast<float>(scores[c] / total);
  }
  return {weights, labels};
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
