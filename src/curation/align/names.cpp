#include "curation/align/names.hpp"

#include <algorithm>

#include "core/random.hpp"
#include "text/labels.hpp"

namespace blendspace::curation {

Name::Name(std::string_view label) {
  constexpr std::uint32_t three_bytes = 0xFFFFFF;
  std::uint32_t run = ' ';
  for (const char letter : text::without_accents(text::fold_label(label)) + " ") {
    const bool is_mark = std::ispunct(static_cast<unsigned char>(letter)) != 0;
    const auto next = static_cast<unsigned char>(is_mark ? ' ' : letter);
    if (next == ' ' && (run & 0xFF) == ' ') continue;
    run = (run << 8 | next) & three_bytes;
    runs_.push_back(run);
  }
  std::ranges::sort(runs_);
}

float Name::likeness(const Name& other) const {
  std::vector<std::uint32_t> shared;
  std::ranges::set_intersection(runs_, other.runs_, std::back_inserter(shared));
  return shared.empty() ? 0
                        : 2 * static_cast<float>(shared.size()) /
                              static_cast<float>(runs_.size() + other.runs_.size());
}

query::Vector Name::sketch() const {
  query::Vector sum(sketch_width, 0.0F);
  for (const std::uint32_t run : runs_) {
    const std::uint64_t code = mix(run);
    sum[code / 2 % sketch_width] += code % 2 == 0 ? 1 : -1;
  }
  return query::unit(sum);
}

}  // namespace blendspace::curation
