#pragma once

#include <vector>

#include "core/index.hpp"

/// Putting things on a plane, so that neighbours lie together.
namespace blendspace::report {

struct Point {
  float x = 0;
  float y = 0;
};

/// For each thing its neighbours, the nearest first.
using NeighbourLists = std::vector<std::vector<Index>>;

/// t-SNE (van der Maaten and Hinton 2008), with attractions that fall with a neighbour's rank, so
/// that it needs no distances. Several rankings of the same things count alike. The same lists give
/// the same points, within the unit square. The cost is quadratic, and a second or two for 2,000.
std::vector<Point> lay_out(const std::vector<NeighbourLists>& rankings);

/// Moves points that would hide each other. `room` is their least distance, as a share of what an
/// even grid would give them.
void make_room(std::vector<Point>& points, float room);

/// Each point's cluster, by k-means. Clusters are numbered from 0, and some may be empty.
std::vector<Index> cluster(const std::vector<Point>& points, Index count);

}  // namespace blendspace::report
