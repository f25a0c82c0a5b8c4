#include "query/space/nearest.hpp"

#include <cblas.h>

#include <algorithm>
#include <span>
#include <vector>

namespace blendspace::query {
namespace {

/// The best so far, for searches that are all among the same items.
class Rankings {
 public:
  explicit Rankings(std::span<const Search> searches)
      : searches_(searches), cosines_(slab * searches.size()), most_gain_(searches.size()) {
    for (const Search& search : searches) {
      const Vector direction = unit(search.direction);
      directions_.insert(directions_.end(), direction.begin(), direction.end());
      best_.emplace_back(search.top + std::ssize(search.left_out));
    }
  }

  void offer(const Table& table) {
    const int width = static_cast<int>(table.width);
    for (std::size_t first = 0; first < table.size(); first += slab) {
      const int rows = static_cast<int>(std::min(slab, table.size() - first));
      cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, static_cast<int>(searches_.size()), rows,
                  width, 1, directions_.data(), width, table.unit(first).data(), width, 0,
                  cosines_.data(), rows);
      for (std::size_t s = 0; s < searches_.size(); ++s) offer_slab(s, table, first, rows);
    }
  }

  std::vector<Scored> take(std::size_t s) {
    const Search& search = searches_[s];
    std::vector<Scored> found = best_[s].take();
    std::erase_if(found,
                  [&](const Scored& x) { return std::ranges::count(search.left_out, x.item) > 0; });
    found.resize(std::min(std::ssize(found), search.top));
    // Scores stay within ±1, as cosines do.
    for (Scored& each : found) each.score /= 1 + most_gain_[s];
    return found;
  }

 private:
  static constexpr std::size_t slab = 1024;

  void offer_slab(std::size_t s, const Table& table, std::size_t first, int rows) {
    float* scores = &cosines_[s * rows];
    for (int i = 0; i < rows; ++i) scores[i] = std::min(1.0F, scores[i]);
    for (const auto& [item, gain] : searches_[s].gains) {
      const Index i = table.place_of(item) - static_cast<Index>(first);
      if (i < 0 || i >= rows) continue;
      scores[i] += static_cast<float>(gain);
      most_gain_[s] = std::max(most_gain_[s], gain);
    }
    Best& best = best_[s];
    for (int i = 0; i < rows; ++i) {
      if (best.admits(scores[i]) && table.norms[first + i] > 0)
        best.offer(table.items[first + i], scores[i]);
    }
  }

  std::span<const Search> searches_;
  Vector directions_;
  Vector cosines_;
  std::vector<double> most_gain_;
  std::vector<Best> best_;
};

}  // namespace

std::vector<std::vector<Scored>> nearest(const Space& space, std::span<const Search> searches) {
  std::vector<std::vector<Scored>> results;
  while (!searches.empty()) {
    const Search& first = searches.front();
    const auto end = std::ranges::find_if(searches, [&](const Search& search) {
      return search.kind != first.kind || search.source != first.source;
    });
    const auto count = static_cast<std::size_t>(end - searches.begin());
    Rankings rankings(searches.first(count));
    space.scan(first.kind, first.source, [&](const Table& piece) { rankings.offer(piece); });
    for (std::size_t s = 0; s < count; ++s) results.push_back(rankings.take(s));
    searches = searches.subspan(count);
  }
  return results;
}

}  // namespace blendspace::query
