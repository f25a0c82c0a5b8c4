#include "methods/cmf/objective.hpp"
#include "support/matrices.hpp"

#include <gtest/gtest.h>

namespace blendspace::methods {
namespace {

/// Three losses, two classes on either side, and features that are tied.
Problem mixed_problem(Random& random) {
  Problem problem{.cells = distributed(random_matrix(random, 9, 12, 0.4).cwiseAbs()),
                  .losses = {{recipe::Loss::squared, 2},
                             {recipe::Loss::logistic, 1, -1},
                             {recipe::Loss::poisson, 0.5, -0.5}},
                  .unobserved = {{{0.3, 0}, {0.1, 1}}, {{0, 3}, {1, 2}}},
                  .regularization = 0.2,
                  .tie = 0.7,
                  .slot_count = 8};
  for (const LocalIndex row : problem.cells.cell_rows) problem.blocks.push_back(row % 3);
  for (const Index row : problem.cells.touched_rows) problem.touched_classes.push_back(row % 2);
  for (Index row = problem.cells.rows.begin(); row < problem.cells.rows.end(); ++row)
    problem.row_classes.push_back(row % 2);
  for (Index column = problem.cells.columns.begin(); column < problem.cells.columns.end();
       ++column) {
    problem.column_classes.push_back(column % 2);
    problem.slots.push_back(5 + column % 3);
    problem.named.push_back(column % 9);
  }
  return problem;
}

RowMatrix own_random_rows(Random& random, const parallel::Partition& owners) {
  return random_matrix(random, owners.total(), 16)
      .middleRows(owners.begin(), owners.size())
      .cast<float>();
}

}  // namespace

TEST(Collective, DerivativesAgreeWithFiniteDifferences) {
  const auto comm = parallel::Comm::world();
  for (int seed = 0; seed < 6; ++seed) {
    Random random(seed);
    const Problem problem = mixed_problem(random);
    const RowMatrix rows = own_random_rows(random, problem.cells.rows);
    Objective objective(problem, rows, own_random_rows(random, problem.cells.columns));
    const Half half = seed % 2 == 0 ? Half::rows : Half::columns;
    const RowMatrix point = objective.factor(half);
    const RowMatrix direction =
        own_random_rows(random, half == Half::rows ? problem.cells.rows : problem.cells.columns);
    const double slope = comm.sum<double>(objective.gradient(half).cwiseProduct(direction).sum());
    const RowMatrix curvature = objective.curved(half, direction);
    constexpr float step = 1e-2F;
    objective.set(half, point + step * direction);
    const double above = objective.value();
    const RowMatrix gradient_above = objective.gradient(half);
    objective.set(half, point - step * direction);
    EXPECT_NEAR((above - objective.value()) / (2 * step), slope, 2e-3);
    EXPECT_LT(((gradient_above - objective.gradient(half)) / (2 * step) - curvature).norm(), 2e-3);
  }
}

}  // namespace blendspace::methods
