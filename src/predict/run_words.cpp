#include "predict/run_words.hpp"

#include <algorithm>

#include "core/sorted.hpp"
#include "predict/constant_mining.hpp"

namespace blendspace::predict {

RunWords::RunWords(const Texts& texts, const graph::Run& run)
    : texts_(texts), size_(static_cast<float>(run.ends.size())) {
  for_each_spaced(run.ends, most_ends_tried, [&](Concept end) {
    sample_.push_back(end);
    for (const TermWeight& each : texts.terms(end, TextField::words))
      words_.push_back({each.term, 1, each.weight});
  });
  std::ranges::stable_sort(words_, {}, &Word::term);
  std::size_t kept = 0;
  for (const Word each : words_) {
    if (kept > 0 && words_[kept - 1].term == each.term) {
      words_[kept - 1].holders += 1;
      words_[kept - 1].summed_weight += each.summed_weight;
    } else {
      words_[kept++] = each;
    }
  }
  words_.resize(kept);
}

float RunWords::confidence_of(TermNumber term, float holders) const {
  constexpr float assumed_other_holders = 2;
  // One holder in a sample says little of the whole run.
  const float in_run = holders > 1 ? holders * size_ / static_cast<float>(sample_.size()) : holders;
  return in_run / (std::max(in_run, texts_.holder_count(term) - 1) + assumed_other_holders);
}

RunWords::Fit RunWords::fit_of(Concept concept_id, bool is_in_run) const {
  const float own = is_in_run && std::ranges::binary_search(sample_, concept_id) ? 1 : 0;
  Fit fit{};
  auto next = words_.begin();
  for (const TermWeight& each : texts_.terms(concept_id, TextField::words)) {
    next = std::ranges::lower_bound(next, words_.end(), each.term, {}, &Word::term);
    if (next == words_.end()) break;
    if (next->term != each.term || next->holders == own) continue;
    float confidence = confidence_of(each.term, next->holders - own);
    fit.summed_confidence += confidence;
    fit.cosine += each.weight * (next->summed_weight - own * each.weight);
    for (float& best : fit.best_confidences) {
      if (confidence > best) std::swap(confidence, best);
    }
  }
  fit.cosine /= std::max(1.0F, static_cast<float>(sample_.size()) - own);
  return fit;
}

}  // namespace blendspace::predict
