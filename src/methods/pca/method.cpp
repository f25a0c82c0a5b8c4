#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "methods/svd/method.hpp"
#include "model/schema.hpp"

namespace blendspace::methods {
namespace {

struct Moments {
  /// This rank's variables: its columns, or its rows under the even split.
  Buffer<double> means;
  double squared_deviations = 0;
};

/// The solver centres a sparse matrix implicitly, which cancels digits where a variable lies far
/// from 0. Such a variable has a cell in every observation, so it can be moved without filling
/// anything in. These two take from each such variable one of its own values, which is exact for a
/// constant, and return what they took from this rank's variables.
Buffer<double> move_full_columns(linalg::ColumnMatrix& matrix) {
  Buffer<double> origins(matrix.columns.size(), 0.0);
  for (std::size_t j = 0; j < origins.size(); ++j) {
    const std::span values = matrix.values_of(j);
    if (std::ssize(values) < matrix.rows.total()) continue;
    // The value nearest the mean, so that what is left has a small one.
    const double mean =
        std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
    origins[j] =
        *std::ranges::min_element(values, {}, [&](double x) { return std::abs(x - mean); });
    for (double& value : values) value -= origins[j];
  }
  return origins;
}

Buffer<double> move_full_rows(linalg::ColumnMatrix& matrix) {
  // For each row its count of cells, and its value in the first column.
  Buffer<double> parts(2 * matrix.touched_rows.size(), 0.0);
  for (const LocalIndex row : matrix.cell_rows) ++parts[2 * row];
  for (std::size_t i = 0; matrix.columns.owns(0) && i < matrix.starts[1]; ++i)
    parts[2 * matrix.cell_rows[i] + 1] = matrix.values[i];
  const parallel::Halo halo(matrix.comm, matrix.rows, matrix.touched_rows);
  Buffer<double> whole(2 * matrix.rows.size(), 0.0);
  halo.reduce(parts.data(), whole.data(), 2);

  Buffer<double> origins(matrix.rows.size());
  for (std::size_t i = 0; i < origins.size(); ++i)
    origins[i] = whole[2 * i] == static_cast<double>(matrix.columns.total()) ? whole[2 * i + 1] : 0;
  const Buffer<double> of_touched = halo.fetch(origins.data());
  for (std::size_t i = 0; i < matrix.values.size(); ++i)
    matrix.values[i] -= of_touched[matrix.cell_rows[i]];
  return origins;
}

Moments column_moments(linalg::ColumnMatrix& matrix) {
  const auto n = static_cast<double>(matrix.rows.total());
  Moments moments;
  for (std::size_t j = 0; j + 1 < matrix.starts.size(); ++j) {
    const std::span values = matrix.values_of(j);
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / n;
    moments.means.push_back(mean);
    moments.squared_deviations += (n - static_cast<double>(values.size())) * mean * mean;
    for (const double x : values) moments.squared_deviations += (x - mean) * (x - mean);
  }
  return moments;
}

Moments row_moments(const linalg::ColumnMatrix& matrix) {
  const auto n = static_cast<double>(matrix.columns.total());
  Buffer<double> parts(matrix.touched_rows.size(), 0.0);
  Moments moments{Buffer<double>(matrix.rows.size(), 0.0)};
  for (std::size_t i = 0; i < matrix.values.size(); ++i) {
    parts[matrix.cell_rows[i]] += matrix.values[i] / n;
    moments.squared_deviations += matrix.values[i] * matrix.values[i];
  }
  parallel::Halo(matrix.comm, matrix.rows, matrix.touched_rows)
      .reduce(parts.data(), moments.means.data());
  for (const double mean : moments.means) moments.squared_deviations -= n * mean * mean;
  return moments;
}

}  // namespace

Factorization run_pca(const Job& job) {
  const parallel::Comm comm = job.blend.comm;
  const bool of_documents = std::ranges::any_of(job.description.sources, [](const auto& source) {
    return source.content == model::Content::documents;
  });
  linalg::ColumnMatrix matrix = job.weighted_matrix();
  job.release_blend();
  const Index observations = (of_documents ? matrix.columns : matrix.rows).total();
  if (observations < 2) {
    fail("PCA needs at least two {}; add more", of_documents ? "documents" : "rows");
  }
  const Buffer<double> origins = of_documents ? move_full_rows(matrix) : move_full_columns(matrix);
  Moments moments = of_documents ? row_moments(matrix) : column_moments(matrix);
  for (std::size_t i = 0; i < origins.size(); ++i) moments.means[i] += origins[i];
  job.model.write(of_documents ? model::schema::row_means : model::schema::column_means,
                  moments.means);

  svd::SvdRequest request = svd_request(job);
  request.centre = of_documents ? svd::Observations::columns : svd::Observations::rows;
  const svd::Svd svd = svd::solve_svd(std::move(matrix), request);
  Factorization factors = write_svd(job, svd);

  const double total = comm.sum(moments.squared_deviations);
  std::vector<double> variances;
  std::vector<double> ratios;
  for (const double value : svd.values) {
    variances.push_back(value * value / static_cast<double>(observations - 1));
    ratios.push_back(value * value / total);
  }
  job.model.write_once(model::schema::explained_variance, variances);
  job.model.write_once(model::schema::explained_variance_ratio, ratios);
  job.description.figures["variance_explained"] =
      std::accumulate(ratios.begin(), ratios.end(), 0.0);
  return factors;
}

}  // namespace blendspace::methods
