#pragma once

#include <span>
#include <vector>

#include "query/space/neighbourhoods.hpp"
#include "query/space/space.hpp"

namespace blendspace::query {

/// A search for the nearest items of one kind and source, by cosine.
struct Search {
  model::Kind kind;
  int source;
  Vector direction;
  std::vector<Item> left_out;
  Index top;
  /// Added to the cosines of these items, which ascend.
  std::vector<Scored> gains;
  /// If set, each sum is multiplied by the degree weight that this gives.
  const Neighbourhoods* weighing = nullptr;

  /// The sums of these items, which ascend, count half.
  std::vector<Item> halved;
  /// Scores are divided by 1 + this, or by 1 + the largest of `gains` if that is more.
  double largest_gain = 0;
  /// If it has any, only these may be results. They ascend.
  std::span<const Concept> among = {};
};

/// Concepts come from the model's index, if it has one. Any other search is exact, and those among
/// the same items share a matrix product, so many cost little more than one.
std::vector<std::vector<Scored>> nearest(const Space& space, std::span<const Search> searches);

inline std::vector<Scored> nearest(const Space& space, const Search& search) {
  return nearest(space, {&search, 1}).front();
}

}  // namespace blendspace::query
