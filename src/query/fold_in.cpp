#include "query/fold_in.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "text/labels.hpp"

namespace blendspace::query {
namespace {

using model::Content;
using recipe::Normalize;

/// The scale that a scheme gives a new row, or a new column.
double own_scale(Normalize scheme, const std::map<Item, double>& raw, bool is_row) {
  double squares = 0;
  double magnitudes = 0;
  for (const auto& [item, value] : raw) {
    squares += value * value;
    magnitudes += std::abs(value);
  }
  if (squares == 0) return 1;
  if (scheme == Normalize::both) return std::pow(squares, -0.25);
  if (scheme == Normalize::sums) return 1 / std::sqrt(magnitudes + model::damping);
  return scheme == (is_row ? Normalize::rows : Normalize::columns) ? 1 / std::sqrt(squares) : 1;
}

}  // namespace

Vector Folded::direction(const model::Model& model) const {
  Vector result = coordinates;
  for (float& x : result) x = model.has_topics() ? std::sqrt(x) : x;
  return unit(result);
}

Vector Folder::topic_proportions(const std::map<Item, double>& counts) const {
  constexpr int steps = 50;
  const std::size_t k = model_.rank();
  if (prior_.empty()) prior_ = model_.file.whole<double>("/topics/alpha");
  if (prior_.size() != k) model_.file.fail_damaged("/topics/alpha");
  std::vector<Vector> words;
  words.reserve(counts.size());
  for (const auto& [row, count] : counts) words.push_back(model_.factor(row));
  Vector proportions(k, 1.0F / static_cast<float>(k));
  for (int step = 0; step < steps; ++step) {
    Vector pull(k, 0.0F);
    auto word = words.begin();
    for (const auto& [row, count] : counts) {
      if (const double likelihood = dot(*word, proportions); likelihood > 1e-30)
        add_scaled(count / likelihood, *word, pull);
      ++word;
    }
    double total = 0;
    for (std::size_t l = 0; l < k; ++l)
      total += proportions[l] = static_cast<float>(prior_[l] + proportions[l] * pull[l]);
    for (float& x : proportions) x = static_cast<float>(x / total);
  }
  return proportions;
}

/// Takes weighted cells over the rows or the columns to the axes.
Folded Folder::project(const std::map<Item, double>& cells, bool of_rows) const {
  Folded folded{Vector(model_.rank(), 0.0F)};
  double squares = 0;
  for (const auto& [item, value] : cells) {
    add_scaled(value, model_.factor(item), folded.coordinates);
    squares += value * value;
  }
  if (model_.recipe.method == recipe::Method::pca) {
    const Item first = of_rows ? 0 : model_.column_item(0);
    const char* path = of_rows ? "/rows/means" : "/columns/means";
    if (!model_.file.has(path))
      fail("a PCA model places new observations alone, and these are not; give {}",
           of_rows ? "rows" : "documents");
    if (means_.empty()) {
      means_ = model_.file.whole<double>(path);
      centre_.assign(model_.rank(), 0.0F);
      for (Index i = 0; i < std::ssize(means_); ++i)
        add_scaled(means_[i], model_.factor(first + i), centre_);
    }
    add_scaled(-1, centre_, folded.coordinates);
    squares += std::inner_product(means_.begin(), means_.end(), means_.begin(), 0.0);
    for (const auto& [item, value] : cells) squares -= 2 * value * means_.at(item - first);
  }
  if (squares > 0)
    folded.unexplained =
        std::clamp(1 - dot(folded.coordinates, folded.coordinates) / squares, 0.0, 1.0);
  return folded;
}

Bag Folder::bag_of(const NewItem& document) const {
  Bag bag = session_.corpus.analyse(document.text);
  for (const auto& [term, count] : document.cells) {
    if (count < 0 && model_.has_topics())
      fail("document {} has the negative count {} for '{}'; correct it", document.label, count,
           term);
    const Item row = session_.corpus.term(text::clean_label(term));
    if (count != 0 && row != no_item) bag.counts[row] += count;
    if (count != 0 && row == no_item) bag.unknown.push_back(term);
  }
  return bag;
}

Folded Folder::fold(const Bag& document) const {
  if (model_.has_topics()) {
    const auto missing = static_cast<double>(document.unknown.size());
    return {topic_proportions(document.counts),
            document.counts.empty()
                ? 1
                : missing / (missing + static_cast<double>(document.counts.size())),
            document.unknown};
  }
  const int source = session_.corpus.source();
  const model::StoredBlock& block = model_.blocks[source];
  const Normalize scheme = model_.recipe.sources[source].normalize;
  std::map<Item, double> cells;
  for (const auto& [row, count] : document.counts) {
    // A concept that no document has is weighted as the rarest of terms.
    cells[row] = transformed(block.summary.transform, count) *
                 (block.row_scales[row] != 0 ? block.row_scales[row] : 1);
  }
  const bool to_unit = scheme == Normalize::tfidf || scheme == Normalize::logentropy;
  const double scale = block.summary.weight * (to_unit ? own_scale(Normalize::columns, cells, false)
                                                       : own_scale(scheme, document.counts, false));
  for (auto& [row, value] : cells) value *= scale;
  Folded folded = project(cells, true);
  folded.unknown = document.unknown;
  return folded;
}

void Folder::add_row_cells(std::size_t number, const std::map<Item, double>& raw,
                           std::map<Item, double>& cells) const {
  const model::StoredBlock& block = model_.blocks[number];
  if (block.summary.role == model::Role::bridge) return;
  const double scale =
      block.summary.weight *
      own_scale(model_.recipe.sources[model_.recipe.source_index(block.summary.name)].normalize,
                raw, true);
  for (const auto& [column, value] : raw) {
    // A column that several sources have counts once.
    if (const Index place = block.place_of(model_.column_of(column)); place >= 0)
      cells.try_emplace(
          column, scale * block.column_scales[place] * transformed(block.summary.transform, value));
  }
}

Folded Folder::fold(const NewItem& item) const {
  if (item.content == Content::documents) return fold(bag_of(item));
  if (model_.has_topics())
    fail("a topic model places documents alone; give text or a bag of words");
  model_.require_cells("placing new rows");
  std::map<Item, double> own;
  std::map<Item, double> neighbours;
  std::vector<std::string> unknown;
  for (const auto& [name, value] : item.cells) {
    const Item column = session_.lexicon.exact(text::clean_label(name), model::Kind::column);
    if (column != no_item) {
      own[column] += value;
    } else {
      unknown.push_back(name);
    }
  }
  for (const auto& [relation, other, open, weight] : item.assertions) {
    const Item named = session_.lexicon.find(other);
    const int number = session_.lexicon.find_relation(relation);
    const bool usable = named != no_item && model_.is_row(named);
    const Item feature = usable && number >= 0
                             ? session_.graph.feature(named, model::feature_slot(number, open))
                             : no_item;
    const Item near =
        usable ? model_.find_column(model_.label(named), model::slot_of(model::Kind::neighbour))
               : no_item;
    if (feature != no_item) own[feature] += weight;
    if (near != no_item) neighbours[near] += weight;
    if (feature == no_item)
      unknown.push_back(open == model::Side::start ? fmt::format("_ {} {}", relation, other)
                                                   : fmt::format("{} {} _", other, relation));
  }
  std::map<Item, double> cells;
  for (std::size_t b = 0; b < model_.blocks.size(); ++b)
    add_row_cells(b, model_.blocks[b].summary.role == model::Role::neighbours ? neighbours : own,
                  cells);
  Folded folded = project(cells, false);
  folded.unknown = std::move(unknown);
  return folded;
}

}  // namespace blendspace::query
