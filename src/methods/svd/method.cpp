#include "methods/svd/method.hpp"

#include <array>
#include <cmath>

#include "core/simd.hpp"
#include "model/layout.hpp"
#include "model/schema.hpp"
#include "parallel/halo.hpp"

namespace blendspace::methods {
namespace {

/// SLEPc's names for the choices of recipe::Solver, in their order.
constexpr std::array solver_types{"", "block", "cross", "trlanczos", "randomized"};

/// The old U beside random mixtures of the new columns. If the old matrix had rank k, these span
/// all that a change of low rank has added, as the P of Brand's update does.
svd::RowVectors with_change(const linalg::ColumnMatrix& matrix, const svd::RowVectors& old) {
  constexpr Index added = 48;
  Buffer<double> parts(matrix.touched_rows.size() * added, 0.0);
  for (Index j = 0; j < matrix.columns.size(); ++j) {
    for (Index l = 0; l < added; ++l) {
      const double weight = Random(mix(matrix.columns.begin() + j, l)).uniform() - 0.5;
      for (std::size_t i = matrix.starts[j]; i < matrix.starts[j + 1]; ++i)
        parts[matrix.cell_rows[i] * added + l] += weight * matrix.values[i];
    }
  }
  Buffer<double> mixed(matrix.rows.size() * added, 0.0);
  parallel::Halo(matrix.comm, matrix.rows, matrix.touched_rows)
      .reduce(parts.data(), mixed.data(), added);
  const double length = std::sqrt(
      matrix.comm.sum(std::inner_product(mixed.begin(), mixed.end(), mixed.begin(), 0.0)) / added);
  svd::RowVectors span{old.count + added};
  for (Index i = 0; i < matrix.rows.size(); ++i) {
    std::copy_n(&old.values[i * old.count], old.count, std::back_inserter(span.values));
    for (Index l = 0; l < added; ++l)
      span.values.push_back(length > 0 ? static_cast<float>(mixed[i * added + l] / length) : 0);
  }
  return span;
}

/// The length of each row of U Σ or V Σ, or 0 if it is not represented.
void scaled_norms(const float* factor, const std::vector<double>& values, std::span<float> norms) {
  constexpr double floor = model::representation_floor;
  const std::size_t width = values.size();
  const std::size_t in_lanes = width / simd::lanes * simd::lanes;
  simd::dispatch([&](auto registers) {
    using L = simd::Lanes<double, registers>;
    for (float& norm : norms) {
      L plain{};
      L scaled{};
      for (std::size_t l = 0; l < in_lanes; l += simd::lanes) {
        const L entries = L::load(factor + l);
        const L products = entries * L::load(&values[l]);
        plain += entries * entries;
        scaled += products * products;
      }
      double plain_squares = plain.sum();
      double scaled_squares = scaled.sum();
      for (std::size_t l = in_lanes; l < width; ++l) {
        const double entry = factor[l];
        plain_squares += entry * entry;
        scaled_squares += entry * values[l] * entry * values[l];
      }
      norm = plain_squares < floor * floor ? 0 : static_cast<float>(std::sqrt(scaled_squares));
      factor += width;
    }
  });
}

/// The norms are taken as the rows go by, since the long factor is never in memory.
void write_factor(parallel::ArraySink& sink, const svd::SingularVectors& vectors,
                  const std::vector<double>& values, const char* path, const char* norms_path) {
  const Index width = std::ssize(values);
  // Questions compute in float32, so other factors cannot be used where they lie.
  if (vectors.element != Element::float32)
    return sink.stream(path, vectors.element, vectors.owners.size(), width, vectors.produce);
  Buffer<float> norms(vectors.owners.size());
  sink.stream(path, Element::float32, vectors.owners.size(), width,
              [&](Index first, Index count, void* out) {
                // So many rows are still in the cache when their norms are taken.
                constexpr Index run = 256;
                for (Index done = 0; done < count; done += run) {
                  float* rows = static_cast<float*>(out) + done * width;
                  const Index length = std::min(run, count - done);
                  vectors.produce(first + done, length, rows);
                  scaled_norms(rows, values, std::span(norms).subspan(first + done, length));
                }
              });
  sink.write(norms_path, norms);
}

}  // namespace

svd::SvdRequest svd_request(const recipe::Recipe& recipe) {
  return {.rank = recipe.rank,
          .tolerance = recipe.tolerance,
          .type = solver_types.at(static_cast<std::size_t>(recipe.solver)),
          .seed = static_cast<std::uint64_t>(recipe.seed),
          .max_iterations = recipe.iterations,
          .petsc_options = recipe.petsc};
}

svd::SvdRequest svd_request(const Job& job) {
  svd::SvdRequest request = svd_request(job.recipe);
  request.start = job.start;
  request.wants_right = job.recipe.store == recipe::Store::all;
  request.checkpoints = &job.checkpoints;
  return request;
}

Factorization write_svd(const Job& job, const svd::Svd& svd) {
  job.description.solver = svd.solver;
  job.description.iterations = svd.iterations;
  job.description.notes.insert(job.description.notes.end(), svd.notes.begin(), svd.notes.end());
  job.model.write_once(model::schema::singular_values, svd.values);
  if (!svd.residuals.empty()) job.model.write_once(model::schema::residuals, svd.residuals);
  namespace schema = model::schema;
  write_factor(job.model, svd.left, svd.values, schema::row_factors, schema::row_norms);
  if (job.recipe.store == recipe::Store::all)
    write_factor(job.model, svd.right, svd.values, schema::column_factors, schema::column_norms);
  if (!job.wants_rows) return {svd.values};
  return {svd.values, in_memory(job.model.comm(), svd.left, std::ssize(svd.values))};
}

svd::RowVectors in_memory(parallel::Comm comm, const svd::SingularVectors& vectors, Index width) {
  const parallel::Partition& owners = vectors.owners;
  Buffer<float> values(owners.size() * width);
  if (owners.size() > 0 && vectors.element == Element::float32) {
    vectors.produce(0, owners.size(), values.data());
  } else if (owners.size() > 0) {
    Buffer<double> precise(values.size());
    vectors.produce(0, owners.size(), precise.data());
    std::ranges::copy(precise, values.begin());
  }
  const auto even = parallel::Partition::even(comm, owners.total());
  if (owners != even) values = repartition(comm, values.data(), owners, even, width);
  return {width, std::move(values)};
}

Factorization run_svd(const Job& job) {
  const parallel::Comm comm = job.blend.comm;
  const bool is_blend = job.recipe.sources.size() > 1;
  if (is_blend && job.recipe.balance == recipe::Balance::spectrum) return run_shaped(job);
  linalg::ColumnMatrix matrix = job.weighted_matrix();
  if (!is_blend) job.release_blend();
  svd::SvdRequest request = svd_request(job);
  const svd::RowVectors span =
      job.changed_little ? with_change(matrix, *job.start) : svd::RowVectors();
  if (job.changed_little) request.start = &span;
  request.start_is_enough = job.changed_little;
  const svd::Svd svd = svd::solve_svd(std::move(matrix), request);
  Factorization factors = write_svd(job, svd);
  // The blocks' shares are computed from U.
  factors.has_shares = is_blend;
  if (is_blend && !job.wants_rows) factors.rows = in_memory(comm, svd.left, std::ssize(svd.values));
  return factors;
}

}  // namespace blendspace::methods
