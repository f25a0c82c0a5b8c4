#include "pipeline/procrustes.hpp"

#include <cblas.h>
#include <lapacke.h>

#include <cmath>

#include "core/error.hpp"
#include "model/schema.hpp"
#include "store/reader.hpp"

namespace blendspace::pipeline {
namespace {

/// (U Σ)ᵀ (U₀ Σ₀) over all ranks, in slabs so that float32 sums stay short.
std::vector<double> cross_product(parallel::Comm comm, const methods::Factorization& now,
                                  const Earlier& earlier) {
  const int k = static_cast<int>(now.values.size());
  const int k0 = static_cast<int>(earlier.values.size());
  constexpr std::size_t slab_rows = 4096;
  std::vector<double> product(static_cast<std::size_t>(k) * k0, 0.0);
  std::vector<float> part(product.size());
  for (std::size_t first = 0; first < earlier.has_row.size(); first += slab_rows) {
    const int count = static_cast<int>(std::min(slab_rows, earlier.has_row.size() - first));
    cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, k, k0, count, 1,
                &now.rows.values[first * k], k, &earlier.rows.values[first * k0], k0, 0,
                part.data(), k0);
    for (std::size_t i = 0; i < part.size(); ++i)
      product[i] += part[i] * now.values[i / k0] * earlier.values[i % k0];
  }
  comm.reduce_in_place(product);
  return product;
}

double shared_squares(parallel::Comm comm, const svd::RowVectors& rows,
                      const std::vector<double>& values, const std::vector<bool>& shared) {
  std::vector<double> sums(values.size(), 0.0);
  for (std::size_t i = 0; i < shared.size(); ++i) {
    if (!shared[i]) continue;
    const float* row = &rows.values[i * values.size()];
    for (std::size_t j = 0; j < values.size(); ++j) sums[j] += static_cast<double>(row[j]) * row[j];
  }
  double total = 0;
  for (std::size_t j = 0; j < values.size(); ++j) total += sums[j] * values[j] * values[j];
  return comm.sum(total);
}

void write_rotation(parallel::ArraySink& model, const std::vector<double>& rotation,
                    const Earlier& earlier) {
  const int k0 = static_cast<int>(earlier.values.size());
  const int k = static_cast<int>(rotation.size()) / k0;
  model.write_once(model::schema::rotation, rotation, k0);
  model.write_once(model::schema::aligned_model_id, earlier.model_id);
  const int first_width = static_cast<int>(earlier.to_first.size()) / k0;
  if (first_width == 0) return;
  std::vector<double> to_first(static_cast<std::size_t>(k) * first_width);
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, k, first_width, k0, 1, rotation.data(), k0,
              earlier.to_first.data(), first_width, 0, to_first.data(), first_width);
  model.write_once(model::schema::rotation_to_first, to_first, first_width);
}

}  // namespace

Earlier load_earlier(const Prepared& prepared, const std::string& path) {
  const parallel::Comm comm = prepared.blend.comm;
  Earlier earlier;
  StringTable labels;
  Buffer<float> factors;
  comm.agree([&] {
    const store::Reader model(path);
    model::require_model(model.file());
    earlier.model_id = model.file().attribute("model_id");
    earlier.values = model.file().whole<double>(model::schema::singular_values);
    if (const char* rotation = model::aligning_rotation(model.file()))
      earlier.to_first = model.read<double>(rotation);
    const auto& share = earlier.old_rows =
        parallel::Partition::even(comm, model.rows(model::schema::row_factors));
    labels = model.read_strings(model::schema::row_labels, share.begin(), share.size());
    factors = model.read<float>(model::schema::row_factors, share.begin(), share.size());
  });
  const std::size_t width = earlier.values.size();
  const blend::Axes& axes = prepared.axes;
  const Buffer<Index>& found = earlier.new_row_of =
      parallel::look_up(comm, {axes.named_rows, row_labels(prepared.blend, axes)}, labels);

  // Both models sort their rows alike, so those that are found are already in order.
  Buffer<Index> rows;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (found[i] < 0) continue;
    std::copy_n(&factors[i * width], width, &factors[rows.size() * width]);
    rows.push_back(found[i]);
  }
  if (!comm.any(!rows.empty()))
    fail("{} has no row in common with this build; align to another model", path);
  const auto owners = parallel::Partition::even(comm, axes.row_count());
  const parallel::Halo halo(comm, owners, rows);
  earlier.rows = {static_cast<Index>(width), Buffer<float>(owners.size() * width, 0.0F)};
  halo.reduce(factors.data(), earlier.rows.values.data(), width);
  Buffer<std::uint8_t> has_row(owners.size(), 0);
  halo.reduce(Buffer<std::uint8_t>(rows.size(), 1).data(), has_row.data());
  earlier.has_row.assign(has_row.begin(), has_row.end());
  return earlier;
}

double write_alignment(parallel::ArraySink& model, const methods::Factorization& factors,
                       const Earlier& earlier) {
  const parallel::Comm comm = model.comm();
  const int k = static_cast<int>(factors.values.size());
  const int k0 = static_cast<int>(earlier.values.size());
  const int least = std::min(k, k0);
  std::vector<double> product = cross_product(comm, factors, earlier);
  std::vector<double> values(least);
  std::vector<double> left(static_cast<std::size_t>(k) * least);
  std::vector<double> right(static_cast<std::size_t>(least) * k0);
  if (comm.any(LAPACKE_dgesdd(LAPACK_ROW_MAJOR, 'S', k, k0, product.data(), k0, values.data(),
                              left.data(), least, right.data(), k0) != 0)) {
    fail("the two models cannot be aligned; build without --align-to");
  }
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, k, k0, least, 1, left.data(), least,
              right.data(), k0, 0, product.data(), k0);
  write_rotation(model, product, earlier);

  const double before = shared_squares(comm, earlier.rows, earlier.values, earlier.has_row);
  const double now = shared_squares(comm, factors.rows, factors.values, earlier.has_row);
  const double agreement = std::accumulate(values.begin(), values.end(), 0.0);
  return before > 0 ? std::sqrt(std::max(0.0, before + now - 2 * agreement) / before) : 1;
}

double write_identity_alignment(parallel::ArraySink& model, const methods::Factorization& factors,
                                const Earlier& earlier) {
  const std::size_t k = earlier.values.size();
  std::vector<double> identity(k * k, 0.0);
  for (std::size_t j = 0; j < k; ++j) identity[j * k + j] = 1;
  write_rotation(model, identity, earlier);

  svd::RowVectors moves = factors.rows;
  for (std::size_t i = 0; i < moves.values.size(); ++i) moves.values[i] -= earlier.rows.values[i];
  const auto squares = [&](const svd::RowVectors& rows) {
    return shared_squares(model.comm(), rows, earlier.values, earlier.has_row);
  };
  const double before = squares(earlier.rows);
  return before > 0 ? std::sqrt(squares(moves) / before) : 1;
}

}  // namespace blendspace::pipeline
