#include "blend/balance.hpp"

#include <cmath>
#include <utility>

#include "blend/axes.hpp"
#include "linalg/petsc.hpp"
#include "svd/svd.hpp"

namespace blendspace::blend {
namespace {

/// The error of a singular value is about the square of its residual, so this is ample for a figure
/// that is only shown.
constexpr double diagnostic_tolerance = 3e-3;
/// For the same reason a weight may come from a solve that is this much looser than the model's.
constexpr double balancing_slack = 30;

/// The axes are freed on return, and so before any solve.
linalg::ColumnMatrix matrix_of(const Blend& blend, const BlockList& blocks) {
  return sum_blocks(blend, make_axes(blend, blocks), blocks);
}

std::vector<double> top_values(linalg::ColumnMatrix matrix, const recipe::Recipe& recipe,
                               Index count, double tolerance) {
  return svd::singular_values(std::move(matrix), {.rank = count,
                                                  .tolerance = tolerance,
                                                  .seed = static_cast<std::uint64_t>(recipe.seed),
                                                  .petsc_options = recipe.petsc});
}

/// A weight needs the largest value to a percent or so, unless the user has asked for more.
bool may_estimate(const recipe::Recipe& recipe) {
  return !recipe.classic && recipe.tolerance >= recipe::Recipe().tolerance;
}

/// What `balance` brings to 1, or 0 for a block of zeros.
double magnitude(recipe::Balance balance, const std::vector<double>& values) {
  if (values.empty() || balance != recipe::Balance::energy)
    return values.empty() ? 0 : values.front();
  double norm = 0;
  for (const double value : values) norm = std::hypot(norm, value);
  return norm;
}

/// The user's weight for a block, and the part of it that is relative to its own source.
double within_source(const recipe::Recipe& recipe, const model::BlockSummary& block) {
  return block.role == model::BlockRole::neighbours
             ? recipe.owner_of(block.name).neighbours.value_or(0)
             : 1;
}

double user_weight(const recipe::Recipe& recipe, const model::BlockSummary& block) {
  if (block.role != model::BlockRole::bridge)
    return recipe.owner_of(block.name).weight * within_source(recipe, block);
  return std::ranges::find(recipe.bridges, block.name, &recipe::Bridge::name)->weight;
}

/// Of a source's blocks together, at a user's weight of 1.
std::vector<double> own_spectrum(Blend& blend, const recipe::Recipe& recipe,
                                 const BlockBalance& found, const recipe::Source& source) {
  BlockList parts;
  std::vector<double> applied;
  for (std::size_t b = 0; b < blend.blocks.size(); ++b) {
    model::BlockSummary& summary = blend.blocks[b].summary;
    applied.push_back(
        std::exchange(summary.weight, found.weights[b] * within_source(recipe, summary)));
    if (summary.name == source.name) parts.push_back(&blend.blocks[b]);
  }
  linalg::ColumnMatrix matrix = matrix_of(blend, parts);
  for (std::size_t b = 0; b < applied.size(); ++b) blend.blocks[b].summary.weight = applied[b];
  const Index count = std::min(veering_values, recipe.rank);
  linalg::start_petsc(blend.comm, recipe.petsc);
  return may_estimate(recipe) ? svd::estimate_largest_values(std::move(matrix), count, recipe.seed)
                              : top_values(std::move(matrix), recipe, count, diagnostic_tolerance);
}

}  // namespace

BlockBalance balance_blocks(Blend& blend, const recipe::Recipe& recipe) {
  BlockBalance found;
  std::vector<Block>& blocks = blend.blocks;
  const std::size_t sources = recipe.sources.size();
  const bool shows_veering = sources > 1 && recipe.method == recipe::Method::svd;
  found.weights.assign(blocks.size(), 1.0);
  found.own_spectra.assign(shows_veering ? sources : 0, {});

  for (std::size_t b = 0;
       b < blocks.size() && blocks.size() > 1 && recipe.balance != recipe::Balance::none; ++b) {
    const bool is_whole_source = shows_veering && b < sources && recipe.sources[b].neighbours == 0;
    const Index count = recipe.balance == recipe::Balance::energy ? recipe.rank
                        : is_whole_source ? std::min(veering_values, recipe.rank)
                                          : 1;
    blocks[b].summary.weight = 1;
    // By the time that ten values are close, the first is all but exact.
    const bool is_exact =
        recipe.classic && (recipe.balance == recipe::Balance::energy || count < veering_values);
    const double tolerance =
        is_exact ? recipe.tolerance
                 : std::min(diagnostic_tolerance, balancing_slack * recipe.tolerance);
    linalg::ColumnMatrix matrix = matrix_of(blend, {&blocks[b]});
    std::vector<double> values =
        count == 1 && may_estimate(recipe)
            ? std::vector{svd::estimate_largest_value(std::move(matrix), recipe.seed)}
            : top_values(std::move(matrix), recipe, count, tolerance);
    if (const double size = magnitude(recipe.balance, values); size > 0)
      found.weights[b] = 1 / size;
    for (double& value : values) value *= found.weights[b];
    if (is_whole_source) found.own_spectra[b] = values;
  }
  if (sources == 1) {
    // A lone source keeps its scale, and its neighbour columns are brought to it.
    const double own = found.weights.front();
    for (double& weight : found.weights) weight /= own;
  }
  return found;
}

void apply_weights(Blend& blend, const recipe::Recipe& recipe, const BlockBalance& found,
                   model::Description& description) {
  description.blocks.clear();
  for (std::size_t b = 0; b < blend.blocks.size(); ++b) {
    model::BlockSummary& summary = blend.blocks[b].summary;
    summary.weight = found.weights[b] * user_weight(recipe, summary);
    description.blocks.push_back(summary);
    if (b < description.sources.size()) description.sources[b].weight = summary.weight;
  }
}

std::vector<double> union_spectrum(Blend& blend, const recipe::Recipe& recipe,
                                   BlockBalance& found) {
  std::vector<double> values;
  for (std::size_t s = 0; s < found.own_spectra.size(); ++s) {
    if (found.own_spectra[s].empty())
      found.own_spectra[s] = own_spectrum(blend, recipe, found, recipe.sources[s]);
    for (const double value : found.own_spectra[s])
      values.push_back(value * recipe.sources[s].weight);
  }
  std::ranges::sort(values, std::greater());
  values.resize(std::min<Index>({std::ssize(values), veering_values, recipe.rank}));
  return values;
}

}  // namespace blendspace::blend
