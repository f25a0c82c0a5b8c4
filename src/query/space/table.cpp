#include "query/space/table.hpp"

#include <cblas.h>

#include <algorithm>
#include <cmath>

namespace blendspace::query {

Index VectorTable::place_of(Item item) const {
  const std::span<const Item> all = items();
  // Mostly the items are consecutive.
  const Index guess = all.empty() ? -1 : item - all.front();
  if (guess >= 0 && guess < std::ssize(all) && all[guess] == item) return guess;
  const auto found = std::ranges::lower_bound(all, item);
  return found != all.end() && *found == item ? found - all.begin() : -1;
}

Vector VectorTable::products(const Vector& query) const {
  Vector result(size());
  multiply(query, query.size(), [&](const Slab& slab) {
    std::copy_n(slab.products, slab.norms.size(), &result[slab.first]);
  });
  return result;
}

std::vector<Scored> VectorTable::best(const Vector& scores, Index top) const {
  Best kept(top);
  const std::span<const Item> all = items();
  for (std::size_t i = 0; i < all.size(); ++i) kept.offer(all[i], scores[i]);
  return kept.take();
}

void multiply_rows(std::span<const float> queries, std::size_t width, const float* rows,
                   std::size_t row_count, float* out) {
  const auto k = static_cast<int>(width);
  const auto n = static_cast<int>(row_count);
  if (queries.size() == width)
    return cblas_sgemv(CblasRowMajor, CblasNoTrans, n, k, 1, rows, k, queries.data(), 1, 0, out, 1);
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, static_cast<int>(queries.size() / width), n,
              k, 1, queries.data(), k, rows, k, 0, out, n);
}

void HeldTable::add(Item item, std::span<const float> vector) {
  const double length =
      std::sqrt(cblas_dsdot(static_cast<int>(width_), vector.data(), 1, vector.data(), 1));
  items_.push_back(item);
  norms_.push_back(static_cast<float>(length));
  units_.resize(units_.size() + width_);
  std::ranges::transform(
      vector, units_.end() - static_cast<std::ptrdiff_t>(width_),
      [inverse = length > 0 ? 1 / length : 0](float x) { return static_cast<float>(x * inverse); });
}

void HeldTable::multiply(std::span<const float> queries, std::size_t width,
                         const std::function<void(const Slab&)>& visit) const {
  // The products of one slab stay in the second-level cache.
  constexpr std::size_t slab_rows = 1024;
  Vector products(queries.size() / width * std::min(slab_rows, size()));
  for (std::size_t first = 0; first < size(); first += slab_rows) {
    const std::size_t count = std::min(slab_rows, size() - first);
    multiply_rows(queries, width, unit(first).data(), count, products.data());
    visit({first, norms().subspan(first, count), products.data()});
  }
}

}  // namespace blendspace::query
