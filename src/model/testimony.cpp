#include "model/testimony.hpp"

#include <algorithm>
#include <cmath>

namespace blendspace::model {

Statement statement_of(double value, double opposed) {
  constexpr double largest = 1e30;
  return {static_cast<float>(std::clamp(value, -largest, largest)),
          static_cast<float>(std::min(opposed, largest))};
}

std::vector<double> relative_weights(const recipe::Recipe& recipe,
                                     std::span<const SourceSummary> sources) {
  // Nobody else speaks of the concepts of a source that keeps its labels apart.
  const auto shares_triples = [&](std::size_t s) {
    return sources[s].content == Content::assertions && !sources[s].apart;
  };
  double heaviest = 0;
  for (std::size_t s = 0; s < sources.size(); ++s) {
    if (shares_triples(s)) heaviest = std::max(heaviest, recipe.sources[s].weight);
  }
  std::vector<double> weights(sources.size(), 1);
  for (std::size_t s = 0; s < sources.size(); ++s) {
    if (sources[s].content == Content::assertions && recipe.sources[s].weight == 0) {
      weights[s] = 0;
    } else if (shares_triples(s)) {
      weights[s] = recipe.sources[s].weight / heaviest;
    }
  }
  return weights;
}

void Testimony::add(Statement statement, double relative_weight) {
  if (relative_weight == 0) return;
  Part& side = statement.value > 0 ? for_ : against_;
  side.sum += std::abs(statement.value);
  side.weighted += relative_weight * std::abs(statement.value);
  opposed_ += statement.opposed;
  has_assertion_ |= statement.asserts();
  has_denial_ |= statement.denies();
  if (statement.denies()) deniers_weight_ += relative_weight;
}

bool Testimony::is_draw() const {
  // Values are floats, and 0.1 + 0.2 must not outweigh 0.3.
  constexpr double rounding = 1e-6;
  return std::abs(for_.weighted - against_.weighted) <= rounding * against_.weighted;
}

Finding Testimony::finding() const {
  if (!has_denial_) return has_assertion_ ? Finding::asserted : Finding::unknown;
  if (!has_assertion_) return deniers_weight_ >= veto_weight ? Finding::denied : Finding::doubted;
  return for_.weighted > against_.weighted && !is_draw() ? Finding::asserted : Finding::denied;
}

float Testimony::weight() const {
  if (!has_denial_) return static_cast<float>(for_.sum);
  if (finding() == Finding::doubted) return static_cast<float>(-against_.weighted);
  if (is_draw()) return static_cast<float>(-against_.sum - opposed_);
  const double lead = for_.weighted - against_.weighted;
  const Part& winner = lead > 0 ? for_ : against_;
  return static_cast<float>(winner.sum * (lead / winner.weighted));
}

float Testimony::penalty() const {
  return static_cast<float>(std::log1p(-deniers_weight_ / veto_weight));
}

}  // namespace blendspace::model
