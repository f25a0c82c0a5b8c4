#include "predict/embeddings.hpp"

#include <cmath>
#include <limits>

#include "core/product.hpp"
#include "core/simd.hpp"
#include "core/sorted.hpp"
#include "model/schema.hpp"

namespace blendspace::predict {

namespace schema = model::schema::learned;

Embeddings::Embeddings(const model::File& file)
    : width_(file.width(schema::concepts)),
      concepts_(file, schema::concepts, model::Checking::by_the_reader),
      relations_(file, schema::relation_embeddings),
      denials_(file, schema::denials, model::Checking::by_the_reader),
      loops_(file, schema::loops) {
  if (width_ % simd::lanes != 0 ||
      file.width(schema::relation_embeddings) != file.width(schema::concepts))
    file.fail_damaged(schema::concepts);
  if (file.has(schema::nearest) && index_.emplace(file, schema::nearest).width() != width_)
    file.fail_damaged(schema::nearest);
  if (!file.has(schema::doubts)) return;
  doubts_ = Doubts{{file, schema::doubted_triples, model::Checking::by_the_reader},
                   {file, schema::doubt_penalties, model::Checking::by_the_reader}};
  if (doubts_->triples.size() != doubts_->penalties.size()) file.fail_damaged(schema::doubts);
}

Index Embeddings::find(const Triples& sorted, Triple triple) {
  const auto at = [&](Index i) { return sorted.checked(i, i + 1).front(); };
  const Index place = bisect(0, std::ssize(sorted), [&](Index i) { return at(i) < triple; });
  return place < std::ssize(sorted) && at(place) == triple ? place : -1;
}

float Embeddings::doubt(Triple triple) const {
  if (!doubts_) return 0;
  const Index place = find(doubts_->triples, triple);
  return place < 0 ? 0 : doubts_->penalties.checked(place, place + 1).front();
}

bool Embeddings::knows(Index item) const {
  if (item < 0 || item >= (extended_ != nullptr ? extended_->concepts() : concepts())) return false;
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
  if (extended_ == nullptr) return best_stored(questions);
  std::vector<Question> of_stored(questions.begin(), questions.end());
  for (Question& question : of_stored)
    question.allows = [this, allows = std::move(question.allows)](Concept answer) {
      return !is_folded_in(answer) && allows(answer);
    };
  std::vector<std::vector<Scored>> lists = best_stored(of_stored);
  std::vector<float> aimed(width_);
  for (std::size_t q = 0; q < questions.size(); ++q) {
    const Question& question = questions[q];
    if (!knows(question.named)) continue;
    aim(question.named, question.slot, aimed.data());
    Best best(question.wanted);
    for (const auto& [answer, score] : lists[q]) best.offer(answer, score);
    for (const Concept answer : extended_->extension()->touched) {
      if (!is_folded_in(answer)) continue;
      const float score = product(aimed.data(), vector(answer));
      if (best.admits(score) && knows(answer) && question.allows(answer)) best.offer(answer, score);
    }
    lists[q] = best.take();
  }
  return lists;
}

std::vector<std::vector<Scored>> Embeddings::best_stored(
    std::span<const Question> questions) const {
  // One by one, a vector costs several times what it does in a pass over all.
  constexpr std::size_t cost_of_one = 8;
  const auto has_few = [&](const Question& question) {
    return !question.among.empty() && question.among.size() * cost_of_one <= concepts();
  };
  if (!index_ && !std::ranges::all_of(questions, has_few)) return best_by_scan(questions);
  std::vector<std::vector<Scored>> found;
  found.reserve(questions.size());
  for (const Question& question : questions) {
    // The index is quicker for a large set, if it finds enough of it.
    constexpr Index compared_per_answer = 100;
    const bool is_small = !question.among.empty() &&
                          std::ssize(question.among) <= compared_per_answer * question.wanted;
    found.push_back(index_ && !is_small ? best_in_index(question) : std::vector<Scored>());
    if (!question.among.empty() && std::ssize(found.back()) < question.wanted)
      found.back() = best_among(question);
  }
  return found;
}

std::vector<Scored> Embeddings::best_among(const Question& question) const {
  if (!knows(question.named)) return {};
  std::vector<float> aimed(width_);
  aim(question.named, question.slot, aimed.data());
  Best best(question.wanted);
  for (const Concept answer : question.among) {
    if (answer >= concepts()) break;
    const float score = product(aimed.data(), vector(answer));
    if (best.admits(score) && knows(answer) && question.allows(answer)) best.offer(answer, score);
  }
  return best.take();
}

std::vector<Scored> Embeddings::best_in_index(const Question& question) const {
  constexpr Index compared_per_answer = 60;
  if (!knows(question.named)) return {};
  std::vector<float> aimed(width_);
  aim(question.named, question.slot, aimed.data());
  Best exact(question.wanted);
  for (const Scored& near : index_.value().search(
           {aimed, question.wanted, compared_per_answer * question.wanted, question.allows}))
    exact.offer(near.item, product(aimed.data(), vector(static_cast<Concept>(near.item))));
  return exact.take();
}

std::vector<std::vector<Scored>> Embeddings::best_by_scan(
    std::span<const Question> questions) const {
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
  // Those of the lists, side by side, so that most rows are passed over with one vector comparison.
  std::vector<float> floors(count, std::numeric_limits<float>::lowest());
  for (std::size_t q = 0; q < count; ++q) {
    // A concept that is only described has no vector, and would score all alike.
    if (!knows(questions[q].named)) floors[q] = std::numeric_limits<float>::max();
  }
  std::vector<Concept> promising;
  for (Index first = 0; first < concepts() && count > 0; first += slab) {
    const std::size_t size = std::min<Index>(slab, concepts() - first);
    concepts_.check(first, first + static_cast<Index>(size));
    if (count >= fewest_multiplied)
      multiply({vector(first), size, width_},
               simd::MatrixView(aimed.data(), count, width_).transposed(), scores.data());
    promising.clear();
    simd::dispatch([&](auto lanes) {
      for (std::size_t i = 0; i < size; ++i) {
        float* row = &scores[i * count];
        for (std::size_t q = 0; q < count && count < fewest_multiplied; ++q)
          row[q] = simd::dot(lanes, &aimed[q * width_], &concepts_[(first + i) * width_], width_);
        int admitted = 0;
        for (std::size_t q = 0; q < count; ++q) admitted += row[q] >= floors[q] ? 1 : 0;
        if (admitted > 0) promising.push_back(static_cast<Concept>(first + i));
      }
    });
    for (const Concept answer : promising) {
      const float* row = &scores[(answer - first) * count];
      for (std::size_t q = 0; q < count; ++q) {
        if (row[q] < floors[q] || !knows(answer) || !questions[q].allows(answer)) continue;
        lists[q].offer(answer, row[q]);
        floors[q] = static_cast<float>(lists[q].floor());
      }
    }
  }

  std::vector<std::vector<Scored>> found;
  found.reserve(lists.size());
  for (Best& each : lists) found.push_back(each.take());
  return found;
}

}  // namespace blendspace::predict
