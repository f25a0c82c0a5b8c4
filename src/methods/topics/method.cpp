#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/error.hpp"
#include "methods/method.hpp"
#include "methods/topics/topics.hpp"
#include "model/schema.hpp"

namespace blendspace::methods {
namespace {

/// Writes rows of (count + prior) / total, with the topics in `order`.
void write_proportions(const Job& job, const char* path, Index rows, const TopicFit::Row& counts_of,
                       const std::vector<std::size_t>& order,
                       const std::function<void(std::vector<float>&)>& to_proportions) {
  std::vector<float> row(order.size());
  job.model.stream(path, Element::float32, rows, std::ssize(order),
                   [&](Index first, Index count, void* out) {
                     for (Index i = 0; i < count; ++i) {
                       counts_of(first + i, row.data());
                       to_proportions(row);
                       std::ranges::transform(order, static_cast<float*>(out) + i * order.size(),
                                              [&](std::size_t t) { return row[t]; });
                     }
                   });
}

Factorization write_topics(const Job& job, const TopicFit& fit, Index documents) {
  const std::size_t topics = fit.totals.size();
  const bool has_priors = job.recipe.method == recipe::Method::lda;
  std::vector<std::size_t> order(topics);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t t) { return fit.totals[t]; });
  const double tokens = std::accumulate(fit.totals.begin(), fit.totals.end(), 0.0);
  std::vector<double> shares;
  std::vector<double> alpha;
  for (const std::size_t t : order) {
    shares.push_back(fit.totals[t] / tokens);
    alpha.push_back(fit.alpha.values[t]);
  }
  // Under half a token, as EM leaves it, is none.
  if (const Index empty =
          std::ranges::count_if(fit.totals, [](double total) { return total < 0.5; });
      empty > 0)
    job.description.notes.push_back(fmt::format(
        "{} of the {} topics {} empty, and {} words mean nothing; lower -k, or try another --seed",
        empty, topics, empty == 1 ? "is" : "are", empty == 1 ? "its" : "their"));
  job.model.write_once(model::schema::singular_values, shares);
  job.model.write_once(model::schema::topic_prior, alpha);
  job.model.write_once(model::schema::convergence, fit.convergence, 2);
  // pLSA has no priors; a trace of one keeps every probability above 0.
  const double prior_share = has_priors ? 1 : 1e-6;
  std::vector<float> scales(topics);
  for (std::size_t t = 0; t < topics; ++t)
    scales[t] = static_cast<float>(1 / (fit.totals[t] + prior_share * fit.beta.sum()));
  write_proportions(
      job, model::schema::row_factors, fit.words.size(), fit.of_word, order,
      [&, beta = static_cast<float>(prior_share * fit.beta.values[0])](std::vector<float>& row) {
        for (std::size_t t = 0; t < topics; ++t) row[t] = (row[t] + beta) * scales[t];
      });
  if (job.recipe.store == recipe::Store::all) {
    write_proportions(
        job, model::schema::column_factors, documents, fit.of_document, order,
        [&, prior = prior_share * fit.alpha.sum()](std::vector<float>& row) {
          const double scale = 1 / std::accumulate(row.begin(), row.end(), prior);
          for (std::size_t t = 0; t < topics; ++t)
            row[t] = static_cast<float>((row[t] + prior_share * fit.alpha.values[t]) * scale);
        });
  }
  job.description.figures["log_likelihood_per_token"] = fit.log_likelihood_per_token;
  job.description.figures["tokens"] = std::round(tokens);
  if (has_priors)
    job.description.figures.insert(
        {{"alpha", fit.alpha.sum() / static_cast<double>(topics)}, {"beta", fit.beta.values[0]}});
  return {shares};
}

linalg::ColumnMatrix checked_counts(const Job& job, bool whole) {
  const auto is_broken = [](double count) { return count != std::floor(count); };
  for (const blend::Block& block : job.blend.blocks) {
    refuse_cell(
        job.blend, block, [](double count) { return count < 0; },
        "is negative, and a topic model needs counts; correct it, or use --method svd");
    if (whole)
      refuse_cell(job.blend, block, is_broken,
                  "is not a whole number, as Gibbs sampling needs; correct it, or use --inference "
                  "variational");
  }
  linalg::ColumnMatrix counts = job.weighted_matrix();
  if (job.description.nonzeros == 0)
    fail("no document has a term, so there is nothing to factor; check --stopwords and --format");
  if (counts.comm.any(std::ranges::any_of(
          counts.values, [&](double count) { return count < 0 || (whole && is_broken(count)); }))) {
    fail(
        "--weight or --normalize makes the counts fractions, which this method cannot take; leave "
        "it out, or use --inference variational");
  }
  return counts;
}

}  // namespace

/// On a corpus with few tokens for each word, the likeliest β is so large that all topics look
/// alike, and one of them takes every token. So a β that is learned stays well under the mean count
/// of a word in a topic, though never needlessly under the values that real corpora have.
double highest_beta(const linalg::ColumnMatrix& counts, std::size_t topics) {
  constexpr double usual_at_most = 0.25;
  constexpr double share_of_mean = 1.0 / 7;
  const double tokens =
      counts.comm.sum(std::accumulate(counts.values.begin(), counts.values.end(), 0.0));
  return std::max(usual_at_most,
                  share_of_mean * tokens / static_cast<double>(counts.rows.total() * topics));
}

Factorization run_topics(const Job& job) {
  const recipe::Recipe& recipe = job.recipe;
  const bool is_lda = recipe.method == recipe::Method::lda;
  const bool samples = is_lda && recipe.topics.inference == recipe::Inference::gibbs;
  linalg::ColumnMatrix counts = checked_counts(job, samples);
  job.release_blend();
  const auto topics = static_cast<std::size_t>(recipe.rank);
  const TopicRequest request{
      .topics = topics,
      .iterations = recipe.iterations.value_or(samples ? 500 : 100),
      .seed = static_cast<std::uint64_t>(recipe.seed),
      .alpha = {std::vector(topics, recipe.topics.alpha.value_or(
                                        std::min(0.1, 10.0 / static_cast<double>(topics)))),
                1, recipe.topics.alpha.has_value()},
      .beta = {{recipe.topics.beta.value_or(0.01)},
               static_cast<double>(counts.rows.total()),
               recipe.topics.beta.has_value(),
               highest_beta(counts, topics)},
      .temper = recipe.classic ? 1 : recipe.topics.temper,
      .checkpoints = &job.checkpoints};
  const Index documents = counts.columns.size();
  job.description.solver = samples ? "gibbs" : is_lda ? "variational" : "em";
  job.description.iterations = request.iterations;
  return write_topics(job,
                      (samples  ? fit_gibbs
                       : is_lda ? fit_variational
                                : fit_plsa)(std::move(counts), request),
                      documents);
}

}  // namespace blendspace::methods
