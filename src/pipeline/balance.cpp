#include "pipeline/balance.hpp"

#include <cmath>

#include "svd/svd.hpp"

namespace blendspace::pipeline {
namespace {

using recipe::Balance;

/// The error of a singular value is about the square of its residual, so this is ample for a figure
/// that is only shown.
constexpr double diagnostic_tolerance = 3e-3;

std::vector<double> top_values(const Prepared& prepared, const blend::BlockList& blocks,
                               Index count, double tolerance) {
  const svd::SvdRequest request{.rank = count,
                                .tolerance = tolerance,
                                .seed = static_cast<std::uint64_t>(prepared.recipe.seed),
                                .petsc_options = prepared.recipe.petsc};
  const blend::Blend& blend = prepared.blend;
  // A statement of its own, so that the axes are freed before the solve.
  linalg::ColumnMatrix matrix = sum_blocks(blend, make_axes(blend, blocks), blocks);
  return svd::singular_values(std::move(matrix), request);
}

/// What `balance` brings to 1, or 0 for a block of zeros.
double magnitude(Balance balance, const std::vector<double>& values) {
  if (values.empty() || balance != Balance::energy) return values.empty() ? 0 : values.front();
  double norm = 0;
  for (const double value : values) norm = std::hypot(norm, value);
  return norm;
}

/// The user's weight for a block, and the part of it that is relative to its own source.
double within_source(const recipe::Recipe& recipe, const model::BlockSummary& block) {
  return block.role == model::Role::neighbours ? source_of(recipe, block).neighbours.value_or(0)
                                               : 1;
}

double user_weight(const recipe::Recipe& recipe, const model::BlockSummary& block) {
  if (block.role != model::Role::bridge)
    return source_of(recipe, block).weight * within_source(recipe, block);
  return std::ranges::find(recipe.bridges, block.name, &recipe::Bridge::name)->weight;
}

}  // namespace

void balance_blocks(Prepared& prepared) {
  const recipe::Recipe& recipe = prepared.recipe;
  std::vector<blend::Block>& blocks = prepared.blend.blocks;
  const std::size_t sources = recipe.sources.size();
  const bool shows_veering = sources > 1 && recipe.method == recipe::Method::svd;
  prepared.balance.assign(blocks.size(), 1.0);
  prepared.own_spectra.assign(shows_veering ? sources : 0, {});

  for (std::size_t b = 0; b < blocks.size() && blocks.size() > 1 && recipe.balance != Balance::none;
       ++b) {
    const bool is_whole_source = shows_veering && b < sources && recipe.sources[b].neighbours == 0;
    const Index count = recipe.balance == Balance::energy ? recipe.rank
                        : is_whole_source                 ? std::min(veering_values, recipe.rank)
                                                          : 1;
    blocks[b].summary.weight = 1;
    // By the time that ten values are close, the first is all but exact.
    const bool is_exact =
        recipe.classic && (recipe.balance == Balance::energy || count < veering_values);
    std::vector<double> values = top_values(
        prepared, {&blocks[b]}, count,
        is_exact ? recipe.tolerance : std::min(diagnostic_tolerance, 30 * recipe.tolerance));
    if (const double size = magnitude(recipe.balance, values); size > 0)
      prepared.balance[b] = 1 / size;
    for (double& value : values) value *= prepared.balance[b];
    if (is_whole_source) prepared.own_spectra[b] = values;
  }
  if (sources == 1) {
    // A lone source keeps its scale, and its neighbour columns are brought to it.
    const double own = prepared.balance.front();
    for (double& weight : prepared.balance) weight /= own;
  }

  for (std::size_t s = 0; s < prepared.own_spectra.size(); ++s) {
    if (!prepared.own_spectra[s].empty()) continue;
    blend::BlockList parts;
    for (std::size_t b = 0; b < blocks.size(); ++b) {
      blocks[b].summary.weight = prepared.balance[b] * within_source(recipe, blocks[b].summary);
      if (blocks[b].summary.name == recipe.sources[s].name) parts.push_back(&blocks[b]);
    }
    prepared.own_spectra[s] =
        top_values(prepared, parts, std::min(veering_values, recipe.rank), diagnostic_tolerance);
  }
  apply_weights(prepared);
}

void apply_weights(Prepared& prepared) {
  model::Description& description = prepared.description;
  description.blocks.clear();
  for (std::size_t b = 0; b < prepared.blend.blocks.size(); ++b) {
    model::BlockSummary& summary = prepared.blend.blocks[b].summary;
    summary.weight = prepared.balance[b] * user_weight(prepared.recipe, summary);
    description.blocks.push_back(summary);
    if (b < description.sources.size()) description.sources[b].weight = summary.weight;
  }
}

std::vector<double> union_spectrum(const Prepared& prepared) {
  std::vector<double> values;
  for (std::size_t s = 0; s < prepared.own_spectra.size(); ++s) {
    for (const double value : prepared.own_spectra[s])
      values.push_back(value * prepared.recipe.sources[s].weight);
  }
  std::ranges::sort(values, std::greater());
  values.resize(std::min<Index>({std::ssize(values), veering_values, prepared.recipe.rank}));
  return values;
}

}  // namespace blendspace::pipeline
