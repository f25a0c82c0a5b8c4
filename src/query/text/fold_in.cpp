#include "query/text/fold_in.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/error.hpp"
#include "model/scaling.hpp"
#include "model/schema.hpp"
#include "text/labels.hpp"

namespace blendspace::query {
namespace {

using recipe::Normalize;

double unexplained_share(const Vector& coordinates, double squares) {
  return squares > 0 ? std::clamp(1 - dot(coordinates, coordinates) / squares, 0.0, 1.0) : 1;
}

void add_factor(const model::StoredModel& model, double value, Item item,
                std::vector<double>& sum) {
  const Vector factor = model.factor(item);
  for (std::size_t l = 0; l < sum.size(); ++l) sum[l] += value * factor[l];
}

/// The scale that a scheme gives a new row, or a new column.
double own_scale(Normalize scheme, const std::map<Item, double>& raw, model::Line line) {
  double squares = 0;
  double magnitudes = 0;
  for (const auto& [item, value] : raw) {
    squares += value * value;
    magnitudes += std::abs(value);
  }
  const model::LineSize size = size_used(scheme, line);
  if (squares == 0 || size == model::LineSize::none) return 1;
  return model::line_scale(scheme, size == model::LineSize::sum ? magnitudes : std::sqrt(squares));
}

}  // namespace

Vector Placement::direction(const model::StoredModel& model) const {
  Vector result = coordinates;
  for (float& x : result) x = model.has_topics() ? std::sqrt(x) : x;
  return unit(result);
}

Vector Placer::topic_proportions(const std::map<Item, double>& counts) const {
  constexpr int steps = 50;
  const std::size_t k = model_.rank();
  const std::vector<double>& prior =
      prior_.get([&] { return model_.file.whole<double>(model::schema::topic_prior); });
  if (prior.size() != k) model_.file.fail_damaged(model::schema::topic_prior);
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
      total += proportions[l] = static_cast<float>(prior[l] + proportions[l] * pull[l]);
    for (float& x : proportions) x = static_cast<float>(x / total);
  }
  return proportions;
}

/// Takes weighted cells over the rows or the columns to the axes.
Placement Placer::project(const std::map<Item, double>& cells, bool of_rows) const {
  if (model_.recipe.method == recipe::Method::pca) return project_centred(cells, of_rows);
  Placement placed{Vector(model_.rank(), 0.0F)};
  double squares = 0;
  for (const auto& [item, value] : cells) {
    add_scaled(value, model_.factor(item), placed.coordinates);
    squares += value * value;
  }
  placed.unexplained = unexplained_share(placed.coordinates, squares);
  return placed;
}

const Placer::Centre& Placer::centre(bool of_rows) const {
  return centres_.at(of_rows ? 1 : 0).get([&] {
    const char* path = of_rows ? model::schema::row_means : model::schema::column_means;
    if (!model_.file.has(path))
      fail("a PCA model places new observations alone, and these are not; give {}",
           of_rows ? "rows" : "documents");
    const std::vector<double> means = model_.file.whole<double>(path);
    std::vector<double> coordinates(model_.rank(), 0.0);
    for (Index i = 0; i < std::ssize(means); ++i)
      add_factor(model_, means[i], of_rows ? i : model_.column_item(i), coordinates);
    return Centre{means, coordinates,
                  std::inner_product(means.begin(), means.end(), means.begin(), 0.0)};
  });
}

Placement Placer::project_centred(const std::map<Item, double>& cells, bool of_rows) const {
  const Item first = of_rows ? 0 : model_.column_item(0);
  const auto& [means, mean_coordinates, mean_squares] = centre(of_rows);
  std::vector<double> sum(model_.rank(), 0.0);
  double squares = 0;
  if (2 * cells.size() >= means.size()) {
    // Dense data may lie far from 0, so each mean is taken off before anything is added up.
    for (Index i = 0; i < std::ssize(means); ++i) {
      const auto cell = cells.find(first + i);
      const double deviation = (cell != cells.end() ? cell->second : 0) - means[i];
      add_factor(model_, deviation, first + i, sum);
      squares += deviation * deviation;
    }
  } else {
    std::ranges::transform(mean_coordinates, sum.begin(), std::negate());
    squares = mean_squares;
    for (const auto& [variable, value] : cells) {
      add_factor(model_, value, variable, sum);
      squares += value * (value - 2 * means.at(variable - first));
    }
  }
  Placement placed{Vector(sum.begin(), sum.end())};
  placed.unexplained = unexplained_share(placed.coordinates, squares);
  return placed;
}

Bag Placer::bag_of(const NewItem& document) const {
  // A topic model of a plain matrix has no corpus, and places counts all the same.
  Bag bag = document.text.empty() && model_.has_topics() ? Bag() : corpus_.analyse(document.text);
  for (const auto& [term, count] : document.cells) {
    if (count < 0 && model_.has_topics())
      fail("document {} has the negative count {} for '{}'; correct it", document.label, count,
           term);
    const Item row = corpus_.term(text::clean_label(term));
    if (count != 0 && row != no_item) bag.counts[row] += count;
    if (count != 0 && row == no_item) bag.unknown.push_back(term);
  }
  return bag;
}

Placement Placer::place(const Bag& document) const {
  if (model_.has_topics()) {
    const auto missing = static_cast<double>(document.unknown.size());
    return {topic_proportions(document.counts),
            document.counts.empty()
                ? 1
                : missing / (missing + static_cast<double>(document.counts.size())),
            document.unknown};
  }
  const int source = corpus_.source();
  const model::StoredBlock& block = model_.blocks[source];
  const Normalize scheme = model_.recipe.sources[source].normalize;
  std::map<Item, double> cells;
  for (const auto& [row, count] : document.counts) {
    // A concept that no document has is weighted as the rarest of terms.
    cells[row] = transformed(block.summary.transform, count) *
                 (block.row_scales[row] != 0 ? block.row_scales[row] : 1);
  }
  const bool to_unit = scheme == Normalize::tfidf || scheme == Normalize::logentropy;
  const double scale =
      block.summary.weight * (to_unit ? own_scale(Normalize::columns, cells, model::Line::column)
                                      : own_scale(scheme, document.counts, model::Line::column));
  for (auto& [row, value] : cells) value *= scale;
  Placement placed = project(cells, true);
  placed.unknown = document.unknown;
  return placed;
}

void Placer::add_row_cells(std::size_t number, const std::map<Item, double>& raw,
                           std::map<Item, double>& cells) const {
  const model::StoredBlock& block = model_.blocks[number];
  if (block.summary.role == model::BlockRole::bridge) return;
  const double scale =
      block.summary.weight *
      own_scale(model_.recipe.sources[model_.recipe.source_index(block.summary.name)].normalize,
                raw, model::Line::row);
  for (const auto& [column, value] : raw) {
    // A column that several sources have counts once.
    if (const Index place = block.place_of(model_.column_of(column)); place >= 0)
      cells.try_emplace(
          column, scale * block.column_scales[place] * transformed(block.summary.transform, value));
  }
}

/// Each concept counts alike, however long its vector is.
Placement Placer::place_sentence(const std::string& sentence) const {
  require_utf8(sentence);
  const Stems::Parts parts = lexicon_.concepts_in(sentence);
  Placement placed{.coordinates = Vector(model_.rank(), 0.0F),
                   .unknown = parts.unknown,
                   .concepts = parts.concepts};
  if (parts.concepts.empty()) return placed;
  const auto count = static_cast<double>(parts.concepts.size());
  double mean_length = 0;
  for (const Item item : parts.concepts) mean_length += norm(space_.vector(item)) / count;
  for (const Item item : parts.concepts)
    add_scaled(mean_length / count, unit(space_.vector(item)), placed.coordinates);
  const auto unknown = static_cast<double>(parts.unknown.size());
  placed.unexplained = unknown / (unknown + static_cast<double>(parts.known_words));
  return placed;
}

Placement Placer::place(const NewItem& item) const {
  if (item.kind == NewItem::Kind::document && !corpus_.exists() && !model_.relations.empty() &&
      item.cells.empty())
    return place_sentence(item.text);
  if (item.kind == NewItem::Kind::document) return place(bag_of(item));
  if (model_.has_topics())
    fail("a topic model places documents alone; give text or a bag of words");
  model_.require_cells("placing new rows");
  Described described;
  std::vector<std::string> unknown;
  for (const auto& [name, value] : item.cells) {
    const Item column = lexicon_.exact(text::clean_label(name), model::Kind::column);
    if (column != no_item) {
      described.cells[column] += value;
    } else {
      unknown.push_back(name);
    }
  }
  for (const auto& [start, relation, end, weight] : item.features) {
    if (start.empty() == end.empty())
      fail<UsageError>("a feature of '{}' must leave one end empty, for the concept itself",
                       item.label);
    const model::Side open = start.empty() ? model::Side::start : model::Side::end;
    const std::string& other = start.empty() ? end : start;
    const Item named = lexicon_.find(other);
    const int number = lexicon_.find_relation(relation);
    const bool usable = named != no_item && model_.is_row(named);
    const model::Slot slot = number >= 0 ? model::feature_slot(number, open) : no_slot;
    if (usable) described.features.push_back({named, slot, weight});
    if (!usable || number < 0 || features_.find(named, slot) == no_item)
      unknown.push_back(open == model::Side::start ? fmt::format("_ {} {}", relation, other)
                                                   : fmt::format("{} {} _", other, relation));
  }
  Placement placed = place(described);
  placed.unknown = std::move(unknown);
  return placed;
}

void Placer::add_description_cells(const model::StoredBlock& block,
                                   std::span<const text::ConceptTerm> terms,
                                   std::map<Item, double>& cells) const {
  std::map<Item, double> weights;
  double squares = 0;
  for (const text::ConceptTerm& each : terms) {
    if (each.is_letters()) continue;
    const Item column = lexicon_.exact(text::description_column(each.term), model::Kind::column);
    const Index place = column != no_item ? block.place_of(model_.column_of(column)) : -1;
    const Index holders = place >= 0 ? block.starts[place + 1] - block.starts[place] : 1;
    const double weight = text::term_weight(
        each.count,
        text::term_rarity(static_cast<double>(holders), model_.description.figure("described")));
    squares += weight * weight;
    if (place >= 0) weights[column] = weight;
  }
  for (const auto& [column, weight] : weights)
    cells.try_emplace(column, block.summary.weight * weight / std::sqrt(squares));
}

Placement Placer::place(const Described& described) const {
  std::map<Item, double> own = described.cells;
  std::map<Item, double> neighbours;
  for (const auto& [named, slot, weight] : described.features) {
    const Item feature = slot != no_slot ? features_.find(named, slot) : no_item;
    const Item near =
        model_.find_column(model_.label(named), model::slot_of(model::Kind::neighbour));
    if (feature != no_item) own[feature] += weight;
    if (near != no_item) neighbours[near] += weight;
  }
  std::map<Item, double> cells;
  for (std::size_t b = 0; b < model_.blocks.size(); ++b) {
    const model::BlockRole role = model_.blocks[b].summary.role;
    if (role == model::BlockRole::descriptions) {
      add_description_cells(model_.blocks[b], described.terms, cells);
    } else {
      add_row_cells(b, role == model::BlockRole::neighbours ? neighbours : own, cells);
    }
  }
  return project(cells, false);
}

}  // namespace blendspace::query
