#include "predict/blend_axes.hpp"

#include <algorithm>
#include <cmath>

#include "core/simd.hpp"
#include "model/layout.hpp"
#include "model/schema.hpp"

namespace blendspace::predict {

namespace {

BlendAxes::Direction at_length_one(BlendAxes::Direction direction) {
  const float length = std::sqrt(cosine_of(direction, direction));
  const float scale = length > model::representation_floor ? 1 / length : 0;
  for (float& number : direction) number *= scale;
  return direction;
}

}  // namespace

BlendAxes::BlendAxes(const model::File& file, const std::map<Concept, std::vector<float>>& placed)
    : file_(file), factors_(file_, model::schema::row_factors) {
  const std::vector<double> values = file.whole<double>(model::schema::singular_values);
  if (std::ssize(values) != file.width(model::schema::row_factors))
    file.fail_damaged(model::schema::row_factors);
  for (std::size_t l = 0; l < std::min(most, values.size()); ++l)
    values_.push_back(static_cast<float>(values[l] / values.front()));
  for (const auto& [concept_id, coordinates] : placed) {
    Direction direction{};
    for (std::size_t l = 0; l < values_.size(); ++l)
      direction[l] = coordinates.at(l) / static_cast<float>(values.front());
    placed_.emplace(concept_id, at_length_one(direction));
  }
}

BlendAxes::Direction BlendAxes::of(Concept concept_id) const {
  if (const auto found = placed_.find(concept_id); found != placed_.end()) return found->second;
  Direction direction{};
  const float* factor = factors_.row(concept_id);
  std::transform(values_.begin(), values_.end(), factor, direction.begin(), std::multiplies());
  return at_length_one(direction);
}

float cosine_of(const BlendAxes::Direction& one, const BlendAxes::Direction& other) {
  constexpr int any_processor = 16;
  return simd::dot(simd::Width<any_processor>(), one.data(), other.data(), BlendAxes::most);
}

}  // namespace blendspace::predict
