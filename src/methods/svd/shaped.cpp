#include <cmath>

#include "methods/svd/method.hpp"
#include "svd/svd.hpp"

namespace blendspace::methods {
namespace {

/// For each term, the geometric mean of the sources' values, each relative to its first.
std::vector<double> common_shape(const std::vector<std::vector<double>>& spectra) {
  std::vector<double> shape;
  for (std::size_t i = 0;; ++i) {
    double logarithms = 0;
    int count = 0;
    for (const std::vector<double>& values : spectra) {
      if (i >= values.size()) continue;
      logarithms += std::log(values[i] / values.front());
      ++count;
    }
    if (count == 0) return shape;
    shape.push_back(std::exp(logarithms / count));
  }
}

}  // namespace

Factorization run_shaped(const Job& job) {
  const parallel::Comm comm = job.blend.comm;
  job.weighted_matrix();  // For the count of cells.
  svd::LowRank sum{comm};
  std::vector<std::vector<double>> spectra;
  std::vector<double> weights;
  Index iterations = 0;
  const auto add = [&](const std::string& name, double weight) {
    blend::BlockList parts = blend::all_blocks(job.blend);
    std::erase_if(parts, [&](const blend::Block* block) { return block->summary.name != name; });
    if (weight == 0) return;
    const svd::Svd own =
        svd::solve_svd(sum_blocks(job.blend, job.axes, parts), svd_request(job.recipe));
    sum.left.push_back(in_memory(comm, own.left, std::ssize(own.values)));
    sum.right.push_back(in_memory(comm, own.right, std::ssize(own.values)));
    spectra.push_back(own.values);
    weights.push_back(weight);
    iterations += own.iterations;
  };
  for (const recipe::Source& source : job.recipe.sources) add(source.name, source.weight);
  for (const recipe::Bridge& bridge : job.recipe.bridges) add(bridge.name(), bridge.weight);

  const std::vector<double> shape = common_shape(spectra);
  for (std::size_t s = 0; s < spectra.size(); ++s) {
    for (std::size_t i = 0; i < spectra[s].size(); ++i) sum.scales.push_back(weights[s] * shape[i]);
  }
  svd::Svd svd = svd_of(sum, job.recipe.rank);
  svd.iterations = iterations;
  return write_svd(job, svd);
}

}  // namespace blendspace::methods
