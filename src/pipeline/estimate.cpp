#include "pipeline/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/memory.hpp"
#include "core/simd.hpp"
#include "parallel/nodes.hpp"
#include "svd/block/solver.hpp"

namespace blendspace::pipeline {
namespace {

/// The libraries, MPI's buffers and the slabs of a write.
constexpr double fixed_bytes = 60e6;

/// How many rows a rank's cells touch, if `cells` fall on `rows` by a power law.
double touched_rows(double rows, double cells, double ranks) {
  return std::min(rows,
                  rows / ranks + rows * (1 - std::exp(-0.6 * cells / ranks / std::max(1.0, rows))));
}

/// Every rank holds the projected problem, and LAPACK's work on it: about this many squares of the
/// basis's size, in float64.
constexpr double projected_squares = 4;

/// What SLEPc's own solvers hold, all in float64: their bases, and our copy of the k vectors.
double slepc_bytes(recipe::Solver solver, double k, double near, double far) {
  const double basis = std::min(near, std::max(2 * k, k + 15));
  if (solver == recipe::Solver::cross) return 8 * near * (2 * basis + 2 * k);
  const double bases = solver == recipe::Solver::randomized ? 1.5 : 1;
  return 8 * (near + far) * (bases * basis + k);
}

double svd_bytes(const recipe::Recipe& recipe, const Shape& shape, double ranks) {
  const double near = std::min(shape.rows, shape.columns);
  const double far = std::max(shape.rows, shape.columns);
  const double number = recipe.tolerance < 1e-5 ? 8 : 4;
  const double k = std::min(static_cast<double>(recipe.rank), near);
  const auto panels =
      static_cast<double>(svd::basis_panels(static_cast<Index>(k), static_cast<Index>(near)));
  const double touched = touched_rows(near, shape.cells, ranks);
  const double matrix = (12 * shape.cells + 8 * far) / ranks;
  const double solving =
      7 * shape.cells / ranks +
      simd::lanes * number * ((panels + 1) * near / ranks + (ranks > 1 ? 3 : 2) * touched);
  const bool forms_long = recipe.store == recipe::Store::all || shape.rows > shape.columns;
  const double writing = number * static_cast<double>(simd::padded(static_cast<std::size_t>(k))) *
                         ((forms_long ? touched : near / ranks) + near / ranks);
  const double projected = projected_squares * 8 * std::pow(panels * simd::lanes, 2);
  const bool is_ours =
      recipe.solver == recipe::Solver::automatic || recipe.solver == recipe::Solver::block;
  if (!is_ours)
    return matrix + projected + slepc_bytes(recipe.solver, k, near, far) / ranks +
           (ranks > 1 ? 2 * writing : 0);
  return matrix + std::max(solving + projected, writing);
}

double method_bytes(const recipe::Recipe& recipe, const Shape& shape, double ranks) {
  const auto k = static_cast<double>(recipe.rank);
  const double row_bytes =
      4.0 * static_cast<double>(simd::padded(static_cast<std::size_t>(
                recipe.has_topics() ? k : std::min({k, shape.rows, shape.columns}))));
  const double touched = ranks > 1 ? touched_rows(shape.rows, shape.cells, ranks) : 0;
  if (recipe.method == recipe::Method::cmf)
    return (18 * shape.cells + row_bytes * 8 * (shape.rows + shape.columns)) / ranks +
           4 * row_bytes * touched;
  if (recipe.method == recipe::Method::lda && recipe.topics.inference == recipe::Inference::gibbs)
    return (12 * shape.cells + 18 * shape.tokens) / ranks;
  if (recipe.has_topics())
    return (12 * shape.cells + row_bytes * (2 * shape.rows + shape.columns)) / ranks +
           4 * row_bytes * touched;
  return svd_bytes(recipe, shape, ranks);
}

}  // namespace

double memory_per_rank(const recipe::Recipe& recipe, const Shape& shape, Index ranks) {
  const auto p = static_cast<double>(ranks);
  const double blend =
      (12 * shape.cells + 32 * shape.columns + shape.label_bytes + 8 * shape.rows) / p +
      32 * touched_rows(shape.rows, shape.cells, p);
  // A blend of several sources stays in memory for its diagnostics.
  const bool keeps_blend = recipe.sources.size() > 1 || recipe.method == recipe::Method::cmf;
  const double summing = blend + (12 * shape.cells + 16 * shape.columns) / p;
  return fixed_bytes +
         std::max(1.3 * summing, method_bytes(recipe, shape, p) + (keeps_blend ? blend : 0));
}

double model_bytes(const recipe::Recipe& recipe, const Shape& shape) {
  const double vectors = shape.rows + (recipe.store == recipe::Store::all ? shape.columns : 0);
  const double label = shape.label_bytes / std::max(1.0, shape.rows);
  const double k = std::min({static_cast<double>(recipe.rank), shape.rows, shape.columns});
  // Only assertions have edges and features, and about half of their cells are neighbours'.
  const double index_bytes =
      4 * vectors +
      (shape.tokens > 0 ? 0 : 6.5 * shape.cells + 30 * shape.columns + 20 * shape.rows);
  return vectors * k * (recipe.tolerance < 1e-6 ? 8 : 4) + 12 * shape.cells +
         (56 + label) * shape.columns + (26 + label) * shape.rows + index_bytes;
}

Index ranks_to_fit(const std::function<double(Index)>& memory_on, double bytes) {
  constexpr Index most_ranks = 100'000;
  for (Index ranks = 1; ranks <= most_ranks; ranks += 1 + ranks / 16) {
    if (memory_on(ranks) <= bytes) return ranks;
  }
  return 0;
}

void require_rank_within_limit(const recipe::Recipe& recipe, const Shape& shape) {
  // Every rank solves dense problems of about this order, at a cost that grows with its cube.
  constexpr Index most_axes = 10'000;
  if (!recipe.has_topics() &&
      std::min({static_cast<double>(recipe.rank), shape.rows, shape.columns}) > most_axes)
    fail<UsageError>("-k {} is past the limit of {} axes; lower it, as a few hundred are usual",
                     recipe.rank, with_commas(most_axes));
}

void require_room(parallel::Comm comm, const recipe::Recipe& recipe,
                  const model::Description& description, const blend::BlockList& blocks) {
  Shape shape{.rows = static_cast<double>(description.rows),
              .columns = static_cast<double>(description.columns)};
  for (const blend::Block* block : blocks) shape.cells += static_cast<double>(block->summary.cells);
  require_rank_within_limit(recipe, shape);
  const double machine_share = comm.min(available_memory(ranks_on_this_machine(comm)));
  const double room =
      recipe.memory_per_rank.empty() ? machine_share : recipe::parse_bytes(recipe.memory_per_rank);
  const double need = memory_per_rank(recipe, shape, comm.size());
  // The estimate is good to about this, and a build that may fit deserves its try.
  constexpr double slack = 1.3;
  if (need <= slack * room) return;
  const Index ranks =
      ranks_to_fit([&](Index count) { return memory_per_rank(recipe, shape, count); }, room);
  fail("this build needs about {} a rank, and has {}; {}lower -k, or prune with --min-degree",
       in_bytes(need), in_bytes(room),
       ranks > 0 ? fmt::format("use {} ranks with that much memory each, ", ranks) : "");
}

}  // namespace blendspace::pipeline
