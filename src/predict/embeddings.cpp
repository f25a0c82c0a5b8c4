#include "predict/embeddings.hpp"

#include <cmath>

#include "core/product.hpp"
#include "core/simd.hpp"
#include "model/schema.hpp"

namespace blendspace::predict {

namespace schema = model::schema::learned;

Embeddings::Embeddings(const model::File& file)
    : width_(file.width(schema::concepts)),
      concepts_(file, schema::concepts),
      relations_(file, schema::relation_embeddings),
      denials_(file, schema::denials),
      loops_(file, schema::loops) {
  if (width_ % simd::lanes != 0 ||
      file.width(schema::relation_embeddings) != file.width(schema::concepts))
    file.fail_damaged(schema::concepts);
  if (!file.has(schema::doubts)) return;
  doubts_ = Doubts{{file, schema::doubted_triples}, {file, schema::doubt_penalties}};
  if (doubts_->triples.size() != doubts_->penalties.size()) file.fail_damaged(schema::doubts);
}

float Embeddings::doubt(Triple triple) const {
  if (!doubts_) return 0;
  const auto& triples = doubts_->triples;
  const auto* found = std::lower_bound(triples.begin(), triples.end(), triple);
  return found != triples.end() && *found == triple ? doubts_->penalties[found - triples.begin()]
                                                    : 0;
}

bool Embeddings::knows(Index item) const {
  if (item < 0 || item >= concepts()) return false;
  const float* first = vector(item);
  return std::any_of(first, first + width_, [](float x) { return x != 0; });
}

void Embeddings::aim(Concept from, Slot slot, float* out) const {
  std::fill_n(out, width_, 0.0F);
  simd::dispatch([&](auto /*lanes*/) {
    add_product(vector(from), relations_.data() + relation_of(slot) * width_, !is_forwards(slot),
                width_, out);
  });
}

float Embeddings::product(const float* a, const float* b) const {
  float sum = 0;
  simd::dispatch([&](auto lanes) { sum = simd::dot(lanes, a, b, width_); });
  return sum;
}

float Embeddings::cosine(Concept one, Concept other) const {
  return product(vector(one), vector(other)) /
         std::sqrt(product(vector(one), vector(one)) * product(vector(other), vector(other)));
}

std::vector<float> Embeddings::scores(Concept named, Slot slot,
                                      std::span<const Concept> answers) const {
  std::vector<float> aimed(width_);
  aim(named, slot, aimed.data());
  std::vector<float> found;
  found.reserve(answers.size());
  for (const Concept answer : answers) found.push_back(product(aimed.data(), vector(answer)));
  return found;
}

std::vector<std::vector<Scored>> Embeddings::best(std::span<const Question> questions) const {
  // The scores of one slab stay in the second-level cache.
  constexpr Concept slab = 1024;
  // For fewer questions a matrix product would mostly multiply zeros.
  constexpr std::size_t fewest_multiplied = 8;
  const std::size_t count = questions.size();
  Buffer<float> aimed(questions.size() * width_);
  std::vector<Best> lists;
  for (const Question& question : questions) {
    aim(question.named, question.slot, &aimed[lists.size() * width_]);
    lists.emplace_back(question.wanted);
  }
  Buffer<float> scores(questions.size() * slab);
  for (Index first = 0; first < concepts() && count > 0; first += slab) {
    const std::size_t size = std::min<Index>(slab, concepts() - first);
    if (count >= fewest_multiplied)
      multiply({vector(first), size, width_},
               simd::MatrixView(aimed.data(), count, width_).transposed(), scores.data());
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t q = 0; q < count; ++q) {
        const float score = count >= fewest_multiplied
                                ? scores[i * count + q]
                                : product(&aimed[q * width_], vector(first + i));
        const auto answer = static_cast<Concept>(first + i);
        if (lists[q].admits(score) && knows(answer) && questions[q].allows(answer))
          lists[q].offer(answer, score);
      }
    }
  }
  std::vector<std::vector<Scored>> found;
  found.reserve(lists.size());
  for (Best& each : lists) found.push_back(each.take());
  return found;
}

}  // namespace blendspace::predict
