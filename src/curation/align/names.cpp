#include "curation/align/names.hpp"

#include <algorithm>

#include "core/random.hpp"
#include "text/labels.hpp"

namespace blendspace::curation {

Trigrams::Trigrams(std::string_view label) {
  constexpr std::uint32_t three_bytes = 0xFFFFFF;
  std::uint32_t run = ' ';
  for (const char letter : text::without_accents(text::fold_label(label)) + " ") {
    const bool is_mark = std::ispunct(static_cast<unsigned char>(letter)) != 0;
    const auto next = static_cast<unsigned char>(is_mark ? ' ' : letter);
    if (next == ' ' && (run & 0xFF) == ' ') continue;
    run = (run << 8 | next) & three_bytes;
    trigrams_.push_back(run);
  }
  std::ranges::sort(trigrams_);
}

float Trigrams::likeness(const Trigrams& other) const {
  std::vector<std::uint32_t> shared;
  std::ranges::set_intersection(trigrams_, other.trigrams_, std::back_inserter(shared));
  return shared.empty() ? 0
                        : 2 * static_cast<float>(shared.size()) /
                              static_cast<float>(trigrams_.size() + other.trigrams_.size());
}

query::Vector Trigrams::sketch() const {
  query::Vector sum(sketch_width, 0.0F);
  for (const std::uint32_t run : trigrams_) {
    const std::uint64_t code = mix(run);
    sum[code / 2 % sketch_width] += code % 2 == 0 ? 1 : -1;
  }
  return query::unit(sum);
}

}  // namespace blendspace::curation
