#include <cmath>

#include "blend/balance.hpp"
#include "core/error.hpp"
#include "input/pipes.hpp"
#include "methods/svd/method.hpp"
#include "pipeline/defaults.hpp"
#include "pipeline/prepared.hpp"
#include "pipeline/tune.hpp"

namespace blendspace::pipeline {
namespace {

struct FirstTerm {
  double value;
  Buffer<float> left;
  Buffer<float> right;
};

FirstTerm first_term(const Prepared& prepared, const std::string& varied, bool of_varied) {
  blend::BlockList blocks = all_blocks(prepared.blend);
  std::erase_if(blocks, [&](const blend::Block* block) {
    return (block->summary.name == varied) != of_varied;
  });
  svd::SvdRequest request = methods::svd_request(prepared.recipe);
  request.rank = 1;
  const svd::Svd svd = svd::solve_svd(sum_blocks(prepared.blend, prepared.axes, blocks), request);
  const parallel::Comm comm = prepared.blend.comm;
  return {svd.values.front(), methods::in_memory(comm, svd.left, 1).values,
          methods::in_memory(comm, svd.right, 1).values};
}

void describe_first_terms(const Prepared& prepared, Sweep& sweep) {
  const FirstTerm rest = first_term(prepared, sweep.varied, false);
  const FirstTerm varied = first_term(prepared, sweep.varied, true);
  const auto cosine = [&](const Buffer<float>& a, const Buffer<float>& b) {
    const double mine = std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
    return std::clamp(prepared.blend.comm.sum(mine), -1.0, 1.0);
  };
  sweep.rest_value = rest.value;
  sweep.varied_value = varied.value;
  sweep.left_cosine = cosine(rest.left, varied.left);
  sweep.right_cosine = cosine(rest.right, varied.right);
}

/// The singular values of a u₁v₁ᵀ + b u₂v₂ᵀ, from its squared Frobenius norm and its determinant.
std::array<double, 2> rank_one_blend(const Sweep& sweep, double weight) {
  const double a = sweep.rest_value;
  const double b = weight * sweep.varied_value;
  const double squares = a * a + b * b + 2 * a * b * sweep.left_cosine * sweep.right_cosine;
  const double determinant = a * b *
                             std::sqrt((1 - sweep.left_cosine * sweep.left_cosine) *
                                       (1 - sweep.right_cosine * sweep.right_cosine));
  const double sum = std::sqrt(squares + 2 * determinant);
  const double difference = std::sqrt(std::max(0.0, squares - 2 * determinant));
  return {(sum + difference) / 2, (sum - difference) / 2};
}

std::vector<std::vector<double>> part_shares(const Prepared& prepared,
                                             const std::vector<std::string>& parts,
                                             const methods::Factorization& factors) {
  const std::size_t rank = factors.values.size();
  const methods::Shares shares = block_shares(prepared.blend, prepared.axes, factors);
  std::vector result(parts.size(), std::vector(rank, 0.0));
  for (std::size_t b = 0; b < prepared.blend.blocks.size(); ++b) {
    const auto part =
        std::ranges::find(parts, prepared.blend.blocks[b].summary.name) - parts.begin();
    for (std::size_t i = 0; i < rank; ++i) result[part][i] += shares.of_axes[b * rank + i];
  }
  return result;
}

}  // namespace

Sweep sweep(parallel::Comm comm, const recipe::Recipe& recipe, const std::string& varied,
            std::span<const double> weights) {
  const input::PipeScope pipes(comm.size());
  validate(recipe);
  check_method_options(recipe);
  if (recipe.sources.size() < 2 || recipe.method != recipe::Method::svd ||
      recipe.balance == recipe::Balance::spectrum) {
    fail<UsageError>(
        "a sweep needs two or more sources, --method svd, and a --balance other than spectrum");
  }
  recipe::Recipe at_one = recipe;
  at_one.weight_of(varied) = 1;
  at_one.output.clear();
  Phases phases(comm);
  Prepared prepared = prepare(comm, at_one, read_given(comm, at_one), phases);
  Sweep result{.varied = varied, .parts = recipe.part_names()};
  describe_first_terms(prepared, result);

  Progress progress("sweeping");
  methods::Factorization factors;
  for (const double weight : weights) {
    prepared.recipe.weight_of(varied) = weight;
    prepared.apply_weights();
    svd::SvdRequest request = methods::svd_request(recipe);
    if (!result.points.empty()) request.start = &factors.rows;
    const svd::Svd svd = svd::solve_svd(
        sum_blocks(prepared.blend, prepared.axes, all_blocks(prepared.blend)), request);
    factors = {svd.values, methods::in_memory(comm, svd.left, std::ssize(svd.values))};
    result.points.push_back({weight, svd.values, part_shares(prepared, result.parts, factors),
                             rank_one_blend(result, weight)});
    progress.update(static_cast<double>(result.points.size()), static_cast<double>(weights.size()));
  }
  return result;
}

}  // namespace blendspace::pipeline
