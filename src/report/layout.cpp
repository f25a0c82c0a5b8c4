#include "report/layout.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/log.hpp"

namespace blendspace::report {
namespace {

constexpr int steps = 600;
/// At first neighbours attract more, so that groups form before they have to make room.
constexpr int exaggerated_steps = 150;
constexpr float early_exaggeration = 8;
constexpr float momentum = 0.8F;
/// The neighbour of this rank attracts half as much as the first.
constexpr float half_rank = 7;
/// No point moves further in a step, which keeps a few points from flinging each other away.
constexpr float longest_move = 3;

struct Spring {
  Index from;
  Index to;
  float strength;
};

/// Their strengths add up to the number of things.
std::vector<Spring> springs_of(const std::vector<NeighbourLists>& rankings) {
  std::vector<Spring> springs;
  double total = 0;
  for (const NeighbourLists& lists : rankings) {
    for (Index i = 0; i < std::ssize(lists); ++i) {
      for (std::size_t rank = 0; rank < lists[i].size(); ++rank) {
        const float relative = static_cast<float>(rank) / half_rank;
        total +=
            springs
                .emplace_back(Spring{i, lists[i][rank], 1 / (1 + relative * relative * relative)})
                .strength;
      }
    }
  }
  for (Spring& spring : springs)
    spring.strength *= static_cast<float>(static_cast<double>(rankings.front().size()) / total);
  return springs;
}

/// Coordinates side by side, so that the loop over all pairs can use vector instructions.
struct Cloud {
  explicit Cloud(std::size_t count) : x(count, 0.0F), y(count, 0.0F) {}
  std::vector<float> x;
  std::vector<float> y;
};

/// A small sunflower spiral, in which no two points coincide.
Cloud first_places(std::size_t count) {
  constexpr double golden_angle = 2 * std::numbers::pi * (2 - std::numbers::phi);
  constexpr double radius = 0.01;
  Cloud cloud(count);
  for (std::size_t i = 0; i < count; ++i) {
    const auto turn = static_cast<double>(i + 1);
    const double distance = radius * std::sqrt(turn / static_cast<double>(count));
    cloud.x[i] = static_cast<float>(distance * std::cos(golden_angle * turn));
    cloud.y[i] = static_cast<float>(distance * std::sin(golden_angle * turn));
  }
  return cloud;
}

/// Every point pushes every other away, as hard in all as the springs pull.
Cloud repulsion(const Cloud& at) {
  const std::size_t count = at.x.size();
  Cloud force(count);
  std::vector<float> closeness(count, 0.0F);
  for (std::size_t j = 0; j < count; ++j) {
    const Point other{at.x[j], at.y[j]};
    for (std::size_t i = 0; i < count; ++i) {
      const float dx = at.x[i] - other.x;
      const float dy = at.y[i] - other.y;
      const float near = 1 / (1 + dx * dx + dy * dy);
      closeness[i] += near;
      force.x[i] += near * near * dx;
      force.y[i] += near * near * dy;
    }
  }
  const auto points = static_cast<double>(count);
  // Each point has counted itself.
  const auto scale = static_cast<float>(
      points / (std::accumulate(closeness.begin(), closeness.end(), 0.0) - points));
  for (std::size_t i = 0; i < count; ++i) {
    force.x[i] *= scale;
    force.y[i] *= scale;
  }
  return force;
}

void add_attraction(const std::vector<Spring>& springs, float factor, const Cloud& at,
                    Cloud& force) {
  for (const auto& [from, to, strength] : springs) {
    const float dx = at.x[to] - at.x[from];
    const float dy = at.y[to] - at.y[from];
    const float pull = factor * strength / 2 / (1 + dx * dx + dy * dy);
    force.x[from] += pull * dx;
    force.y[from] += pull * dy;
    force.x[to] -= pull * dx;
    force.y[to] -= pull * dy;
  }
}

std::vector<Point> in_unit_square(const Cloud& at) {
  const auto fitted = [](const std::vector<float>& values) {
    const auto [low, high] = std::ranges::minmax(values);
    return [from = low, span = high - low](float value) {
      return span > 0 ? (value - from) / span : 0.5F;
    };
  };
  const auto across = fitted(at.x);
  const auto up = fitted(at.y);
  std::vector<Point> points(at.x.size());
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = {across(at.x[i]), up(at.y[i])};
  return points;
}

float distance_between(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

Index nearest_to(Point point, const std::vector<Point>& centres) {
  return std::ranges::min_element(centres, {},
                                  [&](Point centre) { return distance_between(point, centre); }) -
         centres.begin();
}

}  // namespace

std::vector<Point> lay_out(const std::vector<NeighbourLists>& rankings) {
  const std::size_t count = rankings.front().size();
  if (count < 2) return std::vector(count, Point{0.5F, 0.5F});
  const std::vector<Spring> springs = springs_of(rankings);
  Cloud at = first_places(count);
  Cloud speed(count);
  for (int step = 0; step < steps; ++step) {
    check_in();
    const float attraction = step < exaggerated_steps ? early_exaggeration : 1;
    Cloud force = repulsion(at);
    add_attraction(springs, attraction, at, force);
    for (const auto axis : {&Cloud::x, &Cloud::y}) {
      for (std::size_t i = 0; i < count; ++i) {
        float& move = (speed.*axis)[i];
        move = std::clamp(momentum * move + (force.*axis)[i] / attraction, -longest_move,
                          longest_move);
        (at.*axis)[i] += move;
      }
    }
  }
  return in_unit_square(at);
}

void make_room(std::vector<Point>& points, float room) {
  constexpr int rounds = 40;
  const float least = room / std::sqrt(static_cast<float>(points.size()));
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        const Point gap{points[i].x - points[j].x, points[i].y - points[j].y};
        if (gap.x * gap.x + gap.y * gap.y >= least * least) continue;
        // Points that coincide part in a direction of their own.
        const float angle =
            gap.x == 0 && gap.y == 0 ? static_cast<float>(i) : std::atan2(gap.y, gap.x);
        const float move = (least - distance_between(points[i], points[j])) / 2;
        const auto push = [&](Point& point, float length) {
          point = {std::clamp(point.x + length * std::cos(angle), 0.0F, 1.0F),
                   std::clamp(point.y + length * std::sin(angle), 0.0F, 1.0F)};
        };
        push(points[i], move);
        push(points[j], -move);
      }
    }
  }
}

std::vector<Index> cluster(const std::vector<Point>& points, Index count) {
  constexpr int rounds = 30;
  // Each centre starts as far as it can from those before.
  std::vector<Point> centres{points.front()};
  while (std::ssize(centres) < count)
    centres.push_back(std::ranges::max(points, {}, [&](Point point) {
      return distance_between(point, centres[nearest_to(point, centres)]);
    }));
  std::vector<Index> clusters(points.size());
  for (int round = 0; round < rounds; ++round) {
    std::vector<Point> sums(count);
    std::vector<float> sizes(count, 0);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Index c = clusters[i] = nearest_to(points[i], centres);
      sums[c] = {sums[c].x + points[i].x, sums[c].y + points[i].y};
      ++sizes[c];
    }
    for (Index c = 0; c < count; ++c) {
      if (sizes[c] > 0) centres[c] = {sums[c].x / sizes[c], sums[c].y / sizes[c]};
    }
  }
  return clusters;
}

}  // namespace blendspace::report
