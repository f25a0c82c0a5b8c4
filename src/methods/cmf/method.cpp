#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/simd.hpp"
#include "methods/cmf/objective.hpp"
#include "methods/svd/method.hpp"
#include "model/schema.hpp"
#include "svd/svd.hpp"

namespace blendspace::methods {
namespace {

/// Brings squared-loss targets to a root mean square of 1, so that penalties mean the same on any
/// data. Returns what they were divided by.
double rescale_targets(Problem& problem) {
  if (std::ranges::any_of(problem.losses,
                          [](const auto& loss) { return loss.kind != recipe::Loss::squared; }))
    return 1;
  Buffer<double>& targets = problem.cells.values;
  const double squares = problem.cells.comm.sum(
      std::inner_product(targets.begin(), targets.end(), targets.begin(), 0.0));
  if (squares == 0)
    fail("every cell of the matrix is 0, so there is nothing to factor; check the weights");
  const double unit = std::sqrt(squares / problem.cells.comm.sum<double>(targets.size()));
  for (double& target : targets) target /= unit;
  return unit;
}

RowMatrix random_rows(const parallel::Partition& owners, Index rank, std::uint64_t seed) {
  RowMatrix rows = RowMatrix::Zero(owners.size(), simd::padded(rank));
  for (Index i = 0; i < owners.size(); ++i) {
    Random random(mix(seed, owners.begin() + i));
    for (Index l = 0; l < rank; ++l)
      rows(i, l) = static_cast<float>((2 * random.uniform() - 1) / std::sqrt(rank));
  }
  return rows;
}

/// The SVD of the targets, or of the products that would fit them, split evenly between the
/// factors.
std::pair<RowMatrix, RowMatrix> first_factors(const Job& job, const Problem& problem) {
  const linalg::ColumnMatrix& cells = problem.cells;
  if (job.recipe.collective.start == recipe::Start::random) {
    const Index rank = std::min({job.recipe.rank, cells.rows.total(), cells.columns.total()});
    return {random_rows(cells.rows, rank, job.recipe.seed),
            random_rows(cells.columns, rank, mix(job.recipe.seed))};
  }
  linalg::ColumnMatrix products = cells;
  for (std::size_t i = 0; i < products.values.size(); ++i) {
    const CellLoss& loss = problem.losses[problem.blocks[i]];
    double& x = products.values[i];
    if (loss.kind != recipe::Loss::squared)
      x = std::log(loss.kind == recipe::Loss::poisson ? x + 0.5 : (x + 0.25) / (1.25 - x)) -
          loss.offset;
  }
  const svd::Svd svd =
      svd::solve_svd(std::move(products), {.rank = job.recipe.rank,
                                           .seed = static_cast<std::uint64_t>(job.recipe.seed),
                                           .start = job.start});
  const Index rank = std::ssize(svd.values);
  const auto scaled = [&](const svd::SingularVectors& vectors, const parallel::Partition& owners) {
    const Buffer<float> values =
        repartition(cells.comm, in_memory(cells.comm, vectors, rank).values.data(),
                    parallel::Partition::even(cells.comm, owners.total()), owners, rank);
    RowMatrix rows = RowMatrix::Zero(owners.size(), simd::padded(rank));
    rows.leftCols(rank) =
        RowMatrix::Map(values.data(), owners.size(), rank) *
        Eigen::VectorXd::Map(svd.values.data(), rank).cwiseSqrt().cast<float>().asDiagonal();
    return rows;
  };
  return {scaled(svd.left, cells.rows), scaled(svd.right, cells.columns)};
}

/// The objective, and the validation score if there is one, from the start on.
struct History {
  Index iterations() const { return std::ssize(objectives) - 1; }
  bool has_settled(double tolerance) const {
    constexpr Index patience = 2;
    if (!scores.empty() && scores.end() - std::ranges::max_element(scores) > patience &&
        iterations() > 2 * patience)
      return true;
    return iterations() > 0 &&
           objectives.end()[-2] - objectives.back() <= tolerance * std::abs(objectives.back()) / 10;
  }

  Buffer<double> objectives;
  Buffer<double> scores;
};

Objective start(const Job& job, const Problem& problem, History& history) {
  const parallel::ArraySource* saved = job.checkpoints.saved();
  std::pair<RowMatrix, RowMatrix> factors =
      saved != nullptr ? std::pair<RowMatrix, RowMatrix>() : first_factors(job, problem);
  job.blend.comm.agree([&] {
    if (saved == nullptr) return;
    const auto read = [&](const char* path, const parallel::Partition& owners) {
      RowMatrix rows(owners.size(), saved->width(path));
      saved->read_into(path, Element::float32, owners.begin(), owners.size(), rows.data());
      return rows;
    };
    factors = {read("/collective/rows", problem.cells.rows),
               read("/collective/columns", problem.cells.columns)};
    history = {saved->read<double>("/collective/objectives"),
               saved->read<double>("/collective/scores")};
  });
  return {problem, std::move(factors.first), std::move(factors.second)};
}

void save(parallel::ArraySink& sink, const Objective& objective, const History& history) {
  for (const Half half : {Half::rows, Half::columns}) {
    const RowMatrix& rows = objective.factor(half);
    sink.write(half == Half::rows ? "/collective/rows" : "/collective/columns",
               std::span(rows.data(), rows.size()), rows.cols());
  }
  sink.write_once("/collective/objectives", history.objectives);
  sink.write_once("/collective/scores", history.scores);
}

/// In the units of the blend, and without the half: under squared loss, sums of squared errors.
void write_losses(const Job& job, const Objective& objective, const History& history, double unit) {
  const double scale = 2 * unit * unit;
  std::vector<double> parts = objective.parts();
  for (double& part : parts) part *= scale;
  const std::size_t blocks = job.blend.blocks.size();
  job.model.write_once(model::schema::losses, std::span(parts).first(blocks));
  std::vector<double> curve;
  for (Index i = 0; i <= history.iterations(); ++i)
    curve.insert(curve.end(), {static_cast<double>(i), scale * history.objectives[i]});
  job.model.write_once(model::schema::convergence, curve, 2);
  auto& figures = job.description.figures;
  figures.insert({{"objective", curve.back()},
                  {"loss", std::accumulate(parts.begin(), parts.end() - 1, 0.0)},
                  {"padding_loss", parts[blocks]}});
  if (!history.scores.empty()) figures["validation_mrr"] = history.scores.back();
  for (std::size_t b = 0; b < blocks; ++b) {
    const std::string& name = job.blend.blocks[b].summary.name;
    figures["loss_" + name] += parts[b];
    if (objective.problem.losses[b].offset != 0)
      figures["offset_" + name] = objective.problem.losses[b].offset;
  }
}

}  // namespace

Factorization run_collective(const Job& job) {
  const parallel::Comm comm = job.blend.comm;
  Problem problem = collective_problem(job);
  job.description.nonzeros = comm.sum(std::ssize(problem.cells.values));
  constexpr double most_map_entries = 1e9;
  if (problem.tie > 0 &&
      static_cast<double>(problem.slot_count) * std::pow(job.recipe.rank, 2) > most_map_entries)
    fail<UsageError>(
        "{} relations are too many to have a k by k map each; use --tie 0, or lower -k",
        job.blend.relations.size());
  const double unit = rescale_targets(problem);
  History history;
  Objective objective = start(job, problem, history);
  if (history.objectives.empty()) history.objectives.push_back(objective.value());
  if (!(std::abs(history.objectives.back()) < 1e30))
    fail<NotConverged>(
        "the factorisation diverges: its loss overflows; scale the values down, or choose another "
        "--loss or --start");
  const Index limit = job.recipe.iterations.value_or(job.recipe.classic ? 200 : 20);
  Progress progress("factoring");
  while (history.iterations() < limit && !history.has_settled(job.recipe.tolerance)) {
    history.objectives.push_back(improve(objective, history.objectives.back()));
    if (!job.recipe.collective.validation.empty())
      history.scores.push_back(sampled_mrr(objective, job.validation));
    progress.update(static_cast<double>(history.iterations()), static_cast<double>(limit),
                    fmt::format("objective {:.6g}", 2 * unit * unit * history.objectives.back()));
    job.checkpoints.offer(history.iterations(),
                          [&](parallel::ArraySink& sink) { save(sink, objective, history); });
  }
  write_losses(job, objective, history, unit);
  const auto panel = [&](Half half) {
    const RowMatrix& rows = objective.factor(half);
    const float largest = comm.max(rows.size() > 0 ? rows.cwiseAbs().maxCoeff() : 0);
    if (largest < 1e-12F)
      fail<NotConverged>(
          "the penalties shrink the factors to nothing; lower --regularization and --tie");
    if (largest > 1e12F)
      fail<NotConverged>(
          "the factorisation diverges: its factors grow without bound; raise --regularization");
    return std::vector<svd::RowVectors>{{rows.cols(), {rows.data(), rows.data() + rows.size()}}};
  };
  const svd::LowRank product{comm, panel(Half::rows), panel(Half::columns),
                             std::vector(objective.factor(Half::rows).cols(), unit)};
  svd::Svd svd = svd_of(product, job.recipe.rank);
  svd.solver = "newton";
  svd.iterations = history.iterations();
  // They would be those of the product, and say nothing about the data.
  svd.residuals.clear();
  return write_svd(job, svd);
}

}  // namespace blendspace::methods
