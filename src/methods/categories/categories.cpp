#include "methods/categories/categories.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/log.hpp"
#include "methods/categories/training.hpp"
#include "model/schema.hpp"

namespace blendspace::methods {
namespace {

using linalg::lanes;

constexpr double relatives_share = 0.6;
/// A document's first label is its main one.
constexpr double later_labels_share = 0.5;
constexpr double ridge_penalty = 0.5;
constexpr double centroid_weight = 0.6;
/// Smaller weights hardly move a score, and are most of them.
constexpr double least_weight = 0.004;

struct Weight {
  LocalIndex term;
  std::uint32_t category;
  float value;
};

/// Ridge regression onto each category, mixed with the category's centroid, which ranks rare
/// categories better.
class Trainer {
 public:
  Trainer(const Examples& examples, const model::CategoryTree& tree)
      : examples_(examples),
        matrix_(training_part(examples), linalg::Centring::none),
        gram_(matrix_) {
    gram_.settle();
    for (Index c = 0; c < std::ssize(tree.ids); ++c) lineages_.push_back(tree.lineage(c));
  }

  /// The weights of up to `lanes` categories, for each owned term; 0 where they are negligible.
  Buffer<float> train(std::span<const Index> categories) {
    const std::size_t terms = matrix_.coordinates.size();
    const linalg::Panel<float> ridge =
        gram_.natural(solve_ridge(gram_, ridge_penalty / (matrix_.unit * matrix_.unit),
                                  gram_.placed(times_targets(categories, relatives_share)), 1e-2));
    const Buffer<double> centroids = times_targets(categories, 0);
    std::array<double, lanes> squares{};
    for (std::size_t i = 0; i < terms * lanes; ++i)
      squares[i % lanes] += centroids[i] * centroids[i];
    matrix_.comm.reduce_in_place(squares);
    Buffer<float> weights(terms * lanes);
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const double centroid = centroids[i] != 0 ? centroids[i] / std::sqrt(squares[i % lanes]) : 0;
      const double weight = ridge[i] / matrix_.unit + centroid_weight * centroid;
      weights[i] = std::abs(weight) >= least_weight ? static_cast<float>(weight) : 0;
    }
    return weights;
  }

 private:
  static linalg::ColumnMatrix training_part(const Examples& examples) {
    const linalg::ColumnMatrix& all = examples.documents;
    linalg::ColumnMatrix part{all.comm, all.rows, all.columns, all.touched_rows};
    for (std::size_t d = 0; d < examples.labels.size(); ++d) {
      for (std::size_t i = all.starts[d]; i < all.starts[d + 1] && !examples.labels[d].empty();
           ++i) {
        part.cell_rows.push_back(all.cell_rows[i]);
        part.values.push_back(all.values[i]);
      }
      part.starts.push_back(part.values.size());
    }
    return part;
  }

  /// 1 for a document of the category, and for one of a relative `kinship` times the share of
  /// their ancestors that they have in common.
  double target(const std::vector<Index>& labels, Index category, double kinship) const {
    double best = 0;
    for (const Index label : labels) {
      const auto shared = std::ranges::count_if(lineages_[category], [&](Index c) {
        return std::ranges::count(lineages_[label], c) > 0;
      });
      const double closeness = label == category
                                   ? 1
                                   : kinship * static_cast<double>(shared) /
                                         static_cast<double>(std::max(lineages_[category].size(),
                                                                      lineages_[label].size()));
      best = std::max(best, closeness * (label == labels.front() ? 1 : later_labels_share));
    }
    return best;
  }

  /// Bᵀ times the targets.
  Buffer<double> times_targets(std::span<const Index> categories, double kinship) const {
    Buffer<double> sums(matrix_.local_coordinates() * lanes, 0.0);
    for (Index d = 0; d < matrix_.lines.size(); ++d) {
      for (std::size_t l = 0; l < categories.size(); ++l) {
        const double y = target(examples_.labels[d], categories[l], kinship);
        if (y > 0)
          matrix_.for_each_cell(
              d, [&](std::size_t at, double value) { sums[at * lanes + l] += y * value; });
      }
    }
    matrix_.add_ghosts(sums.data(), lanes);
    return sums;
  }

  const Examples& examples_;
  linalg::TallMatrix matrix_;
  svd::Gram<float> gram_;
  std::vector<std::vector<Index>> lineages_;
};

/// Each document's heaviest categories under the softmax, gathered a panel of categories at a time.
class CategoryIndex {
 public:
  explicit CategoryIndex(const linalg::ColumnMatrix& documents)
      : documents_(documents),
        halo_(documents.comm, documents.rows, documents.touched_rows),
        categories_(documents.columns.size() * kept, 0),
        weights_(categories_.size(), 0.0F),
        totals_(documents.columns.size(), 0.0) {}

  void add(std::span<const Index> categories, const Buffer<float>& owned_weights) {
    const Buffer<float> weights = halo_.fetch(owned_weights.data(), lanes);
    for (std::size_t d = 0; d < totals_.size(); ++d) {
      std::array<float, lanes> scores{};
      bool has_terms = false;
      for (std::size_t i = documents_.starts[d]; i < documents_.starts[d + 1]; ++i) {
        has_terms |= documents_.values[i] > 0;
        for (std::size_t l = 0; l < lanes; ++l)
          scores[l] += static_cast<float>(documents_.values[i]) *
                       weights[std::size_t{documents_.cell_rows[i]} * lanes + l];
      }
      for (std::size_t l = 0; l < categories.size() && has_terms; ++l)
        offer(d, categories[l],
              static_cast<float>(std::exp(model::category_sharpness * scores[l])));
    }
  }

  /// Takes the documents that have no label and fit no category out of all, and counts them.
  Index drop_misfits(const Examples& examples) {
    Index dropped = 0;
    for (std::size_t d = 0; d < totals_.size(); ++d) {
      const float heaviest = weights_[d * kept];
      if (!examples.labels[d].empty() || heaviest == 0 ||
          examples.novelty[d].fits(examples.limits.highest_rarity,
                                   std::log(heaviest) / model::category_sharpness))
        continue;
      std::fill_n(&weights_[d * kept], kept, 0.0F);
      ++dropped;
    }
    return documents_.comm.sum(dropped);
  }

  void write(parallel::ArraySink& sink) {
    for (std::size_t i = 0; i < weights_.size(); ++i)
      weights_[i] = weights_[i] > 0 ? static_cast<float>(weights_[i] / totals_[i / kept]) : 0;
    sink.write(model::schema::document_categories, categories_, kept);
    sink.write(model::schema::document_weights, weights_, kept);
  }

 private:
  static constexpr Index kept = model::indexed_categories;

  void offer(std::size_t document, Index category, float weight) {
    totals_[document] += weight;
    auto moving = static_cast<std::uint32_t>(category);
    for (std::size_t i = document * kept; i < (document + 1) * kept; ++i) {
      if (weight <= weights_[i]) continue;
      std::swap(weight, weights_[i]);
      std::swap(moving, categories_[i]);
    }
  }

  const linalg::ColumnMatrix& documents_;
  parallel::Halo halo_;
  Buffer<std::uint32_t> categories_;
  Buffer<float> weights_;
  Buffer<double> totals_;
};

/// Collective. The mean target of each category's own documents.
std::vector<double> category_scales(const Examples& examples, std::size_t categories) {
  std::vector<double> sums(categories, 0.0);
  std::vector<double> counts(categories, 0.0);
  for (const std::vector<Index>& labels : examples.labels) {
    for (const Index label : labels) {
      sums[label] += label == labels.front() ? 1 : later_labels_share;
      ++counts[label];
    }
  }
  examples.documents.comm.reduce_in_place(sums);
  examples.documents.comm.reduce_in_place(counts);
  for (std::size_t c = 0; c < categories; ++c) sums[c] = counts[c] > 0 ? sums[c] / counts[c] : 1;
  return sums;
}

void write_tree(parallel::ArraySink& sink, const model::CategoryTree& tree) {
  StringPairs spellings;
  std::vector<Index> starts{0};
  std::vector<Index> parents;
  for (std::size_t c = 0; c < tree.size(); ++c) {
    if (sink.comm().is_root()) spellings.push_back(tree.ids[c], tree.names[c]);
    parents.insert(parents.end(), tree.parents[c].begin(), tree.parents[c].end());
    starts.push_back(std::ssize(parents));
  }
  sink.write_strings(model::schema::category_ids, spellings.keys);
  sink.write_strings(model::schema::category_names, spellings.values);
  sink.write_once(model::schema::first_parents, starts);
  sink.write_once(model::schema::parents, parents);
  sink.write_once(model::schema::category_levels, tree.levels);
}

void write_classifier(parallel::ArraySink& sink, Buffer<Weight> weights, Index terms) {
  std::ranges::stable_sort(weights, {}, &Weight::term);
  Buffer<std::uint64_t> starts(terms + 1, 0);
  Buffer<std::uint32_t> categories;
  Buffer<float> values;
  for (const auto& [term, category, value] : weights) {
    ++starts[term + 1];
    categories.push_back(category);
    values.push_back(value);
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  sink.write_offsets(model::schema::classifier_starts, starts);
  sink.write(model::schema::classifier_categories, categories);
  sink.write(model::schema::classifier_weights, values);
}

}  // namespace

void write_categories(const Job& job, const model::CategoryTree& tree,
                      const StringPairs& training) {
  linalg::start_petsc(job.blend.comm, job.recipe.petsc);
  const Examples examples = examples_of(job, tree, training);
  if (!job.blend.comm.any(
          std::ranges::any_of(examples.term_weights, [](double weight) { return weight > 0; }))) {
    if (job.recipe.ontology.empty())
      return log::note("no labelled document has a term, so no categoriser is trained");
    fail("no labelled document has a term to train on; check their text");
  }
  Trainer trainer(examples, tree);
  CategoryIndex index(examples.documents);
  Buffer<Weight> classifier;
  Progress progress("training the categoriser");
  const std::span<const Index> trained = examples.trained;
  for (std::size_t first = 0; first < trained.size(); first += lanes) {
    const auto panel = trained.subspan(first, std::min<std::size_t>(lanes, trained.size() - first));
    const Buffer<float> weights = trainer.train(panel);
    index.add(panel, weights);
    for (std::size_t i = 0; i < weights.size(); ++i) {
      if (weights[i] != 0)
        classifier.push_back({static_cast<LocalIndex>(i / lanes),
                              static_cast<std::uint32_t>(panel[i % lanes]), weights[i]});
    }
    progress.update(static_cast<double>(first), static_cast<double>(trained.size()));
  }
  write_tree(job.model, tree);
  job.model.write_once(model::schema::trained_categories, examples.trained);
  job.model.write(model::schema::term_weights, examples.term_weights);
  write_classifier(job.model, std::move(classifier), examples.documents.rows.size());
  const auto [highest_rarity, unknown_rarity, most_labels] = examples.limits;
  const std::array limits{highest_rarity, unknown_rarity, most_labels};
  job.model.write_once(model::schema::category_limits, limits, std::ssize(limits));
  job.model.write_once(model::schema::category_scales, category_scales(examples, tree.size()));
  if (const Index misfits = index.drop_misfits(examples); misfits > 0)
    log::note(fmt::format("{} no category", counted(misfits, "document fits", "documents fit")));
  index.write(job.model);
  job.description.figures["categories"] = static_cast<double>(tree.size());
}

}  // namespace blendspace::methods
