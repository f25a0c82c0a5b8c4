#include "indexing/k_means.hpp"

#include <faiss/Clustering.h>
#include <faiss/IndexFlat.h>
#include <omp.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/buffer.hpp"
#include "core/product.hpp"

namespace blendspace::indexing {
namespace {

/// More hardly raise the recall.
constexpr int k_means_iterations = 8;

std::vector<float> centroids_of(std::span<const float> sample, std::size_t width, std::size_t count,
                                std::uint64_t seed) {
  if (sample.size() / width <= count) return {sample.begin(), sample.end()};
  faiss::ClusteringParameters settings;
  settings.niter = k_means_iterations;
  settings.seed = static_cast<int>(seed % (std::numeric_limits<int>::max() / 2));
  settings.min_points_per_centroid = 1;
  faiss::Clustering clustering(static_cast<int>(width), static_cast<int>(count), settings);
  faiss::IndexFlatL2 nearest(static_cast<int>(width));
  // Each core has a rank of its own.
  const int threads = omp_get_max_threads();
  omp_set_num_threads(1);
  clustering.train(static_cast<std::int64_t>(sample.size() / width), sample.data(), nearest);
  omp_set_num_threads(threads);
  return std::move(clustering.centroids);
}

}  // namespace

Clusters::Clusters(std::span<const float> sample, std::size_t width, std::size_t count,
                   std::uint64_t seed)
    : Clusters(centroids_of(sample, width, count, seed), width) {}

Clusters::Clusters(std::vector<float> centroids, std::size_t width)
    : width_(width), centroids_(std::move(centroids)) {
  for (const float* each = centroids_.data(); each != centroids_.data() + centroids_.size();
       each += width)
    half_squares_.push_back(std::inner_product(each, each + width, each, 0.0F) / 2);
}

void Clusters::assign(std::span<const float> vectors, std::vector<std::uint32_t>& clusters) const {
  const std::size_t rows = vectors.size() / width_;
  const std::size_t count = half_squares_.size();
  Buffer<float> products(rows * count);
  multiply({vectors.data(), rows, width_},
           simd::MatrixView(centroids_.data(), count, width_).transposed(), products.data());
  for (float* row = products.data(); row != products.data() + products.size(); row += count) {
    std::transform(row, row + count, half_squares_.begin(), row, std::minus());
    clusters.push_back(static_cast<std::uint32_t>(std::max_element(row, row + count) - row));
  }
}

}  // namespace blendspace::indexing
