#include "predict/constant_mining.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/random.hpp"
#include "core/sorted.hpp"

namespace blendspace::predict {
namespace {

/// A run keeps this many rules, and one more for each of its ends, up to a limit.
constexpr std::size_t fewest_constant_rules = 24;
constexpr std::size_t most_constant_rules = 128;
constexpr float least_constant_confidence = 0.02F;

/// Confidence alone would keep only the rules that seldom apply.
float worth(const ConstantRule& rule) {
  return rule.confidence() * std::sqrt(static_cast<float>(rule.right));
}

}  // namespace

void ConstantMiner::count_bodies() {
  const int bits = std::bit_width(2 * bodies_.size() + 1);
  places_.assign(std::size_t{1} << bits, 0);
  counted_.clear();
  for (const std::uint64_t body : bodies_) {
    std::size_t at = mix(body) >> (64 - bits);
    while (places_[at] != 0 && counted_[places_[at] - 1].body != body)
      at = (at + 1) & (places_.size() - 1);
    if (places_[at] == 0) {
      counted_.push_back({body, 0});
      places_[at] = static_cast<std::uint32_t>(counted_.size());
    }
    ++counted_[places_[at] - 1].count;
  }
}

std::span<const ConstantRule> ConstantMiner::mine(Concept owner, const graph::Run& run) {
  rules_.clear();
  if (run.ends.size() < narrowest_ || relation_of(run.slot) >= graph_.codes.stated) return {};
  const std::size_t read = std::min(most_ends_tried, run.ends.size());
  bodies_.clear();
  for_each_spaced(run.ends, read, [&](Concept end) {
    for_each_body(graph_, end, [&](Slot slot, Concept constant) {
      bodies_.push_back(std::uint64_t{slot} << 32 | constant);
    });
  });
  count_bodies();
  for (const auto& [key, count] : counted_) {
    ConstantRule rule{static_cast<Slot>(key >> 32), static_cast<Concept>(key)};
    // An edge to the owner itself is a path of one step.
    if (count < 2 || rule.constant == owner) continue;
    const std::size_t reached = graph_.run(rule.constant, mirror(rule.slot)).ends.size();
    rule.reached = static_cast<std::uint32_t>(reached);
    rule.right = static_cast<std::uint32_t>(std::min(reached, count * run.ends.size() / read));
    // A rule that reaches nothing new can predict nothing.
    if (rule.right < rule.reached && rule.confidence() >= least_constant_confidence)
      rules_.push_back(rule);
  }
  const auto body = [](const ConstantRule& rule) { return std::pair(rule.slot, rule.constant); };
  const std::size_t count =
      std::min({rules_.size(), fewest_constant_rules + run.ends.size(), most_constant_rules});
  std::ranges::nth_element(
      rules_, rules_.begin() + static_cast<std::ptrdiff_t>(count), {},
      [&](const ConstantRule& rule) { return std::pair(-worth(rule), body(rule)); });
  rules_.resize(count);
  std::ranges::sort(rules_, {}, body);
  return rules_;
}

}  // namespace blendspace::predict
