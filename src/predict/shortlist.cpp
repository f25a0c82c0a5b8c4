#include "predict/shortlist.hpp"

#include <algorithm>
#include <utility>

#include "core/sorted.hpp"

namespace blendspace::predict {

void Shortlist::add_list(std::span<const Scored> list, Index stride) {
  for (Index i = 0; i < std::ssize(list); ++i) add(static_cast<Concept>(list[i].item), i * stride);
}

std::vector<Candidate> Shortlist::take(const Question& question) {
  for (const auto& [strength, stride] : {std::pair(Vote::strong, 1), std::pair(Vote::weak, 2)}) {
    Best best(question.wanted / stride);
    votes_[static_cast<std::size_t>(strength)].drain([&](Concept answer, float sum) {
      if (best.admits(sum) && question.allows(answer)) best.offer(answer, sum);
    });
    add_list(best.take(), stride);
  }
  std::ranges::sort(candidates_, {},
                    [](const Candidate& each) { return std::pair(each.answer, each.position); });
  erase_repeats(candidates_, &Candidate::answer);
  return std::exchange(candidates_, {});
}

}  // namespace blendspace::predict
