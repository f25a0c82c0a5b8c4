#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace blendspace::indexing {

/// Clusters of vectors, by Faiss's k-means. Local.
class Clusters {
 public:
  /// Finds `count` among the sample's vectors, or one for each if they are fewer.
  Clusters(std::span<const float> sample, std::size_t width, std::size_t count, std::uint64_t seed);
  Clusters(std::vector<float> centroids, std::size_t width);

  const std::vector<float>& centroids() const { return centroids_; }
  /// Appends each vector's nearest cluster, which does not depend on the vectors beside it.
  void assign(std::span<const float> vectors, std::vector<std::uint32_t>& clusters) const;

 private:
  std::size_t width_;
  std::vector<float> centroids_;
  std::vector<float> half_squares_;
};

}  // namespace blendspace::indexing
