#include <algorithm>
#include <map>
#include <utility>

#include "core/random.hpp"
#include "core/sorted.hpp"
#include "methods/cmf/objective.hpp"

namespace blendspace::methods {

double sampled_mrr(const Objective& objective, std::span<const HeldOutCell> held_out) {
  constexpr Index negative_count = 1000;
  const Problem& problem = objective.problem;
  const linalg::ColumnMatrix& cells = problem.cells;
  std::vector<Index> negatives(negative_count);
  for (Index i = 0; i < negative_count; ++i)
    negatives[i] = static_cast<Index>(Random(i).below(cells.rows.total()));
  std::vector<Index> wanted = negatives;
  std::map<std::pair<Index, model::Slot>, Index> columns;
  for (const HeldOutCell& cell : held_out) {
    wanted.push_back(cell.row);
    columns[{cell.named, cell.slot}] = -1;
  }
  for (Index j = 0; j < cells.columns.size(); ++j) {
    const auto found = problem.named[j] < 0
                           ? columns.end()
                           : columns.find({cells.touched_rows[problem.named[j]], problem.slots[j]});
    if (found != columns.end()) found->second = j;
  }
  std::ranges::sort(wanted);
  erase_repeats(wanted);
  const Index k = objective.factor(Half::rows).cols();
  const Buffer<float> vectors =
      parallel::Halo(cells.comm, cells.rows, wanted).fetch(objective.factor(Half::rows).data(), k);
  const auto vector_of = [&](Index row) {
    return RowMatrix::Map(&vectors[(std::ranges::lower_bound(wanted, row) - wanted.begin()) * k], 1,
                          k);
  };
  RowMatrix sample(negative_count, k);
  for (Index i = 0; i < negative_count; ++i) sample.row(i) = vector_of(negatives[i]);
  double sum = 0;
  for (const auto& [row, named, slot] : held_out) {
    const Index column = columns.at({named, slot});
    const RowMatrix feature =
        column >= 0
            ? RowMatrix(objective.factor(Half::columns).row(column))
            : objective.implied_feature(slot, std::ranges::lower_bound(cells.touched_rows, named) -
                                                  cells.touched_rows.begin());
    const Eigen::VectorXf scores = sample * feature.row(0).transpose();
    const float own = vector_of(row).row(0).dot(feature.row(0));
    double rank = 1;
    for (Index i = 0; i < negative_count; ++i)
      rank += negatives[i] != row && scores[i] >= own ? 1 : 0;
    sum += 1 / rank;
  }
  sum = cells.comm.sum(sum);
  return sum / static_cast<double>(std::max<Index>(1, cells.comm.sum(std::ssize(held_out))));
}

}  // namespace blendspace::methods
