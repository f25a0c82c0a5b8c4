#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <string>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/strings.hpp"
#include "methods/categories/training.hpp"
#include "parallel/halo.hpp"
#include "parallel/join.hpp"

namespace blendspace::methods {
namespace {

/// The documents' raw counts, and their ids.
linalg::ColumnMatrix document_counts(const Job& job, StringTable& ids) {
  const blend::Blend& blend = job.blend;
  const blend::TouchedRows touched(job.axes);
  linalg::ColumnMatrix counts{
      blend.comm, parallel::Partition::even(blend.comm, job.axes.row_count()), {}, touched.rows};
  for_each_column(blend, job.axes, [&](blend::ColumnKey key, const auto& parts) {
    if (blend::slot_in(key) != model::slot_of(model::Kind::document)) return;
    std::map<LocalIndex, double> column;
    for (const auto& [b, j] : parts) {
      if (b >= job.description.sources.size()) break;
      const blend::Block& block = blend.blocks[b];
      for (std::size_t i = block.starts[j]; i < block.starts[j + 1]; ++i) {
        if (block.values[i] > 0 && job.axes.row_of[block.rows[i]] >= 0)
          column[touched.places[block.rows[i]]] += block.values[i];
      }
    }
    for (const auto& [row, count] : column) {
      counts.cell_rows.push_back(row);
      counts.values.push_back(count);
    }
    counts.starts.push_back(counts.values.size());
    ids.push_back(blend.names.owned[blend::name_of(key)]);
  });
  counts.columns = parallel::Partition::from_local_size(blend.comm, std::ssize(ids));
  return counts;
}

void add_labels(const Job& job, const model::CategoryTree& tree, const StringTable& written,
                Examples& examples) {
  const parallel::Comm comm = job.blend.comm;
  const Index depth = job.recipe.depth.value_or(std::ranges::max(tree.levels));
  std::vector<int> has_documents(tree.size(), 0);
  std::vector<std::string> foreign;
  const auto add_label = [&](const std::string& label, std::vector<Index>& labels) {
    const Index found = tree.find(label);
    if (found < 0) return foreign.push_back(label);
    for (const Index c : tree.lineage(found)) {
      const bool stands_for_it = tree.levels[found] <= depth ? c == found : tree.levels[c] == depth;
      if (!stands_for_it || std::ranges::count(labels, c) > 0) continue;
      labels.push_back(c);
      has_documents[c] = 1;
    }
  };
  examples.labels.resize(written.size());
  comm.agree([&] {
    for (std::size_t d = 0; d < written.size(); ++d) {
      if (written[d].empty()) continue;
      for (const std::string& label : split(written[d], '\t')) add_label(label, examples.labels[d]);
    }
  });
  comm.reduce_in_place(has_documents, MPI_MAX);
  for (Index c = 0; c < std::ssize(has_documents); ++c) {
    if (has_documents[c] != 0) examples.trained.push_back(c);
  }
  const Index lacking = comm.sum(std::ssize(foreign));
  foreign.resize(std::min<std::size_t>(1, foreign.size()));
  foreign = comm.all_gather(foreign);
  if (!job.recipe.has_ontology_file()) return;
  if (examples.trained.empty()) {
    fail(
        "no training document has a label that the ontology {} has{}; give documents a `label` or "
        "`labels` with its ids",
        job.recipe.ontology, lacking > 0 ? " (one is '" + foreign.front() + "')" : "");
  }
  if (lacking > 0)
    job.description.notes.push_back(
        fmt::format("{} labels, such as '{}', are not in the ontology and were left out",
                    with_commas(lacking), foreign.front()));
  log::note(
      fmt::format("{} of the ontology's {} categories have documents; the others get weight from "
                  "their children alone",
                  with_commas(std::ssize(examples.trained)), with_commas(std::ssize(tree.ids))));
}

/// The weight of a term that `frequency` of `documents` have.
double rarity(double frequency, double documents) {
  return 1 + std::log((1 + documents) / (1 + frequency));
}

/// Collective. The mean rarity that all but the most novel training documents stay within.
double highest_usual_rarity(const Examples& examples, double highest_possible) {
  constexpr int bins = 1000;
  const double bin_width = highest_possible / (bins - 1);
  std::vector<double> counts(bins, 0.0);
  for (std::size_t d = 0; d < examples.labels.size(); ++d) {
    if (!examples.labels[d].empty())
      ++counts.at(static_cast<std::size_t>(examples.novelty[d].mean_rarity() / bin_width));
  }
  examples.documents.comm.reduce_in_place(counts);
  double to_pass = model::outlier_share * std::accumulate(counts.begin(), counts.end(), 0.0);
  int bin = bins - 1;
  while (bin > 0 && (to_pass -= counts[bin]) >= 0) --bin;
  return (bin + 1) * bin_width;
}

/// Collective. `frequencies` has, for each touched row, how many of the `count` training documents
/// have it.
void set_label_limits(const recipe::Recipe& recipe, const Buffer<double>& frequencies, double count,
                      Examples& examples) {
  const linalg::ColumnMatrix& documents = examples.documents;
  const bool is_pruned = std::ranges::any_of(recipe.sources, [](const recipe::Source& source) {
    return source.min_degree > 1 || source.max_share < 1;
  });
  std::size_t most_labels = 1;
  for (std::size_t d = 0; d < examples.labels.size(); ++d) {
    const double own = examples.labels[d].empty() ? 0 : 1;
    model::Novelty& novelty = examples.novelty.emplace_back();
    for (std::size_t i = documents.starts[d]; i < documents.starts[d + 1]; ++i) {
      const double frequency = frequencies[documents.cell_rows[i]];
      if (frequency > 0 || !is_pruned)
        novelty.add(documents.values[i], rarity(frequency - own, count - own), frequency > 0);
    }
    most_labels = std::max(most_labels, examples.labels[d].size());
  }
  examples.limits = {highest_usual_rarity(examples, rarity(0, count)),
                     is_pruned ? 0 : rarity(0, count),
                     documents.comm.max(static_cast<double>(most_labels))};
}

void weigh_terms(const recipe::Recipe& recipe, Examples& examples) {
  linalg::ColumnMatrix& documents = examples.documents;
  Buffer<double> frequencies(documents.touched_rows.size(), 0.0);
  double count = 0;
  for (std::size_t d = 0; d < examples.labels.size(); ++d) {
    if (examples.labels[d].empty()) continue;
    ++count;
    for (std::size_t i = documents.starts[d]; i < documents.starts[d + 1]; ++i)
      ++frequencies[documents.cell_rows[i]];
  }
  count = documents.comm.sum(count);
  const parallel::Halo halo(documents.comm, documents.rows, documents.touched_rows);
  examples.term_weights.assign(documents.rows.size(), 0.0);
  halo.reduce(frequencies.data(), examples.term_weights.data());
  set_label_limits(recipe, halo.fetch(examples.term_weights.data()), count, examples);
  for (double& weight : examples.term_weights) weight = weight > 0 ? rarity(weight, count) : 0;
  const Buffer<double> weights = halo.fetch(examples.term_weights.data());
  for (std::size_t d = 0; d < examples.labels.size(); ++d) {
    double squares = 0;
    for (std::size_t i = documents.starts[d]; i < documents.starts[d + 1]; ++i) {
      documents.values[i] = std::log1p(documents.values[i]) * weights[documents.cell_rows[i]];
      squares += documents.values[i] * documents.values[i];
    }
    for (std::size_t i = documents.starts[d]; i < documents.starts[d + 1] && squares > 0; ++i)
      documents.values[i] /= std::sqrt(squares);
  }
}

}  // namespace

Examples examples_of(const Job& job, const model::CategoryTree& tree, const StringPairs& training) {
  StringTable ids;
  Examples examples{document_counts(job, ids)};
  add_labels(job, tree, parallel::first_values(job.blend.comm, training, ids), examples);
  weigh_terms(job.recipe, examples);
  return examples;
}

}  // namespace blendspace::methods
