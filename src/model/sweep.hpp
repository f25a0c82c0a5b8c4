#pragma once

#include <array>
#include <string>
#include <vector>

namespace blendspace::model {

struct SweepPoint {
  double weight = 0;
  std::vector<double> singular_values;
  /// For each of the sweep's `parts`, its share of each axis.
  std::vector<std::vector<double>> shares;
  /// The two singular values if the varied part and the rest each had rank one.
  std::array<double, 2> closed_form{};
};

/// A blend's spectrum as one weight varies.
struct Sweep {
  std::string varied;
  /// The names of the sources and bridges.
  std::vector<std::string> parts;
  /// The first singular values of the rest, and of the varied part at weight 1.
  double rest_value = 0;
  double varied_value = 0;
  /// The cosines between their first left vectors, and between their first right vectors.
  double left_cosine = 0;
  double right_cosine = 0;
  std::vector<SweepPoint> points;
};

std::string to_json(const Sweep& sweep);

}  // namespace blendspace::model
