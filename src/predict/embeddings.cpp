#include "predict/embeddings.hpp"

#include <algorithm>

#include "core/simd.hpp"
#include "model/schema.hpp"

namespace blendspace::learned {

namespace schema = model::schema::learned;

Factors::Factors(const model::File& file)
    : width_(file.width(schema::concepts)),
      concepts_(file, schema::concepts),
      operators_(file, schema::operators),
      denials_(file, schema::denials),
      loops_(file, schema::loops) {
  if (width_ % simd::lanes != 0 || file.width(schema::operators) != file.width(schema::concepts))
    file.fail_damaged(schema::concepts);
  if (!file.has(schema::doubts)) return;
  doubts_ = Doubts{{file, schema::doubted_triples}, {file, schema::doubt_penalties}};
  if (doubts_->triples.size() != doubts_->penalties.size()) file.fail_damaged(schema::doubts);
}

float Factors::doubt(Triple triple) const {
  if (!doubts_) return 0;
  const auto& triples = doubts_->triples;
  const auto* found = std::lower_bound(triples.begin(), triples.end(), triple);
  return found != triples.end() && *found == triple ? doubts_->penalties[found - triples.begin()]
                                                    : 0;
}

bool Factors::has_vector(Concept concept_id) const {
  const float* first = vector(concept_id);
  return std::any_of(first, first + width_, [](float x) { return x != 0; });
}

void Factors::aim(Concept from, Step step, float* out) const {
  std::fill_n(out, width_, 0.0F);
  simd::dispatch([&](auto /*lanes*/) {
    add_product(vector(from), operators_.data() + relation_of(step) * width_, !is_forwards(step),
                width_, out);
  });
}

float Factors::product(const float* a, const float* b) const {
  float sum = 0;
  simd::dispatch([&](auto lanes) { sum = simd::dot(lanes, a, b, width_); });
  return sum;
}

float Factors::score(Triple triple) const {
  std::vector<float> aimed(width_);
  aim(triple.start, forwards(triple.relation), aimed.data());
  return product(aimed.data(), vector(triple.end));
}

}  // namespace blendspace::learned
