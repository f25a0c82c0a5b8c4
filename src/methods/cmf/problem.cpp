#include "methods/cmf/problem.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <set>
#include <tuple>

#include "core/error.hpp"
#include "parallel/halo.hpp"

namespace blendspace::methods {
namespace {

using recipe::Loss;

/// A bit for each block.
using Membership = std::uint64_t;

const recipe::BlockLoss& settings_of(const Job& job, std::size_t block) {
  return job.recipe.owner_of(job.blend.blocks[block].summary.name).loss;
}

/// Where unobserved cells count, the offset makes a product of 0 stand for the block's mean cell.
CellLoss loss_of(const Job& job, std::size_t b) {
  const blend::Blend& blend = job.blend;
  const blend::Block& block = blend.blocks[b];
  const recipe::BlockLoss& settings = settings_of(job, b);
  // Neighbour columns and bridges are sums that the build has made, and not observations.
  CellLoss loss{block.summary.role == model::BlockRole::source ? settings.loss : Loss::squared,
                settings.weight};
  if (loss.kind == Loss::squared) return loss;
  if (loss.kind == Loss::poisson) {
    refuse_cell(
        blend, block, [](double x) { return x < 0; },
        "but the Poisson loss needs counts of at least 0; choose --loss squared");
  } else {
    refuse_cell(
        blend, block, [](double x) { return x < 0 || x > 1; },
        "but the logistic loss needs values from 0 to 1; choose another --loss, or --repeats max "
        "if repeats add up");
  }
  if (settings.unobserved == 0) return loss;
  const Buffer<std::uint8_t> rows = rows_of(blend, block);
  const auto row_count = blend.comm.sum<double>(std::count(
      rows.begin() + blend.first_owned, rows.begin() + blend.first_owned + blend.owned_count(), 1));
  const auto column_count = blend.comm.sum<double>(block.keys.size());
  const double mean =
      (blend.comm.sum(std::accumulate(block.values.begin(), block.values.end(), 0.0)) + 0.5) /
      (row_count * column_count + 1);
  loss.offset = std::log(loss.kind == Loss::poisson ? mean : mean / (1 - mean));
  return loss;
}

/// Returns the blocks that each column lies in.
std::vector<Membership> add_cells(const Job& job, const blend::TouchedRows& touched,
                                  Problem& problem) {
  const std::vector<blend::Block>& blocks = job.blend.blocks;
  linalg::ColumnMatrix& cells = problem.cells;
  std::vector<Membership> memberships;
  std::vector<std::tuple<LocalIndex, std::size_t, double>> column;
  for_each_column(job.blend, job.axes, [&](blend::ColumnKey key, const auto& parts) {
    Membership& membership = memberships.emplace_back(0);
    column.clear();
    for (const blend::ColumnPart& part : parts) {
      const std::size_t b = part.block;
      membership |= Membership{1} << b;
      const double* raw = blocks[b].values.data() + blocks[b].starts[part.column];
      blend::for_each_normalized(blocks[b], part.column, [&](LocalIndex row, double value) {
        const bool counts = job.axes.row_of[row] >= 0 && blocks[b].summary.weight > 0;
        if (counts)
          column.emplace_back(
              touched.places[row], b,
              problem.losses[b].kind == Loss::squared ? blocks[b].summary.weight * value : *raw);
        ++raw;
      });
    }
    std::ranges::sort(column);
    for (const auto& [row, b, value] : column) {
      if (cells.values.size() > cells.starts.back() && cells.cell_rows.back() == row) {
        if (problem.losses[b].kind == Loss::squared &&
            problem.losses[problem.blocks.back()].kind == Loss::squared)
          cells.values.back() += value;
        continue;
      }
      cells.cell_rows.push_back(row);
      cells.values.push_back(value);
      problem.blocks.push_back(static_cast<std::uint8_t>(b));
    }
    cells.starts.push_back(cells.values.size());
    const LocalIndex name = job.blend.first_owned + blend::name_of(key);
    problem.slots.push_back(blend::slot_in(key));
    problem.named.push_back(job.axes.row_of[name] >= 0 ? Index{touched.places[name]} : -1);
  });
  return memberships;
}

/// Numbers the distinct memberships of all ranks, and returns them.
std::vector<Membership> classify(parallel::Comm comm, const std::vector<Membership>& memberships,
                                 Buffer<LocalIndex>& classes) {
  const auto distinct = [](const std::vector<Membership>& all) {
    const std::set<Membership> sorted(all.begin(), all.end());
    return std::vector(sorted.begin(), sorted.end());
  };
  std::vector<Membership> kinds = distinct(comm.all_gather(distinct(memberships)));
  for (const Membership each : memberships)
    classes.push_back(
        static_cast<LocalIndex>(std::ranges::lower_bound(kinds, each) - kinds.begin()));
  return kinds;
}

Problem::Unobserved unobserved_between(const Job& job, Membership row, Membership column) {
  const auto weight = [&](std::size_t b) {
    return settings_of(job, b).weight * settings_of(job, b).unobserved.value_or(1);
  };
  if ((row & column) == 0)
    return {job.recipe.collective.padding * weight(std::countr_zero(column)),
            job.blend.blocks.size()};
  const std::size_t first = std::countr_zero(row & column);
  return {weight(first), first};
}

}  // namespace

Problem collective_problem(const Job& job) {
  const blend::Blend& blend = job.blend;
  const parallel::Comm comm = blend.comm;
  if (blend.blocks.size() > 64)
    fail<UsageError>("--method cmf takes at most 64 blocks; give several paths one source name");
  const blend::TouchedRows touched(job.axes);
  Problem problem{.cells = {comm, parallel::Partition::even(comm, job.axes.row_count()),
                            job.axes.columns, touched.rows},
                  .regularization = job.recipe.collective.regularization.value_or(0),
                  .tie = blend.relations.empty() ? 0 : job.recipe.collective.tie.value_or(0),
                  .slot_count = model::slot_count(blend.relations.size())};
  std::vector<Membership> of_rows(touched.rows.size(), 0);
  for (std::size_t b = 0; b < blend.blocks.size(); ++b) {
    problem.losses.push_back(loss_of(job, b));
    const Buffer<std::uint8_t> rows = rows_of(blend, blend.blocks[b]);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (rows[i] != 0 && job.axes.row_of[i] >= 0) of_rows[touched.places[i]] |= Membership{1} << b;
    }
  }
  const std::vector<Membership> column_kinds =
      classify(comm, add_cells(job, touched, problem), problem.column_classes);
  for (const Membership row : classify(comm, of_rows, problem.touched_classes)) {
    auto& line = problem.unobserved.emplace_back();
    for (const Membership column : column_kinds)
      line.push_back(unobserved_between(job, row, column));
  }
  problem.row_classes.assign(problem.cells.rows.size(), 0);
  parallel::Halo(comm, problem.cells.rows, touched.rows)
      .reduce(problem.touched_classes.data(), problem.row_classes.data(), 1,
              [](LocalIndex /*old*/, LocalIndex given) { return given; });
  return problem;
}

}  // namespace blendspace::methods
