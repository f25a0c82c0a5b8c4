#include "recipe/learning.hpp"

#include <algorithm>
#include <array>

#include "core/strings.hpp"

namespace blendspace::recipe {

bool Learning::joins_opposites(const std::string& relation) const {
  if (!opposites.empty()) return std::ranges::count(opposites, relation) > 0;
  const std::string name = lower_ascii(relation);
  return std::ranges::any_of(
      std::array{"antonym", "opposite", "disjoint", "distinctfrom"},
      [&](const char* word) { return name.find(word) != std::string::npos; });
}

const Options<Learning>& learning_options() {
  static const Options<Learning> options{
      unset_by_default(
          flag(&Learning::learn, "learn", "also learn to predict, as `blendspace learn` does")),
      path(&Learning::judged, "judged", "FILE",
           "learn: start, relation, end and a 1 or 0, or a rating, to calibrate confidence on"),
      real(&Learning::completeness, "completeness", Range::fraction,
           "learn: the share of what is true that the sources have, in place of its estimate"),
      integer(&Learning::dimensions, "dimensions", 1,
              "learn: the complex numbers in a concept's vector, rounded up to eights; 128 for all "
              "but huge graphs"),
      unset_by_default(integer(&Learning::passes, "passes", 1,
                               "learn: the most passes over the assertions, 40 unless given")),
      real(&Learning::penalty, "penalty", Range::non_negative,
           "learn: the penalty on the vectors' size; by default larger for a sparser graph"),
      list(
          &Learning::opposites, "opposites",
          "learn: the relations that join opposites, or none; by default those named like Antonym"),
  };
  return options;
}

}  // namespace blendspace::recipe
