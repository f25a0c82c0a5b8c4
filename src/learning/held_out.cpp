#include "learning/held_out.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/sorted.hpp"

namespace blendspace::learning {

namespace {

constexpr double held_out_share = 0.1;
constexpr double most_held_assertions = 12'000;
constexpr double most_held_denials = 2'000;
/// Fewer held-out triples than this cannot even set a ranker's offset.
constexpr Index fewest_held_out = 15;
constexpr Index fewest_assertions = 200;

template <class Fits>
std::vector<Triple> slice_of(const Base& base, const Assertions& assertions, double most,
                             Fits fits) {
  const auto count = base.comm.sum<double>(std::ranges::count_if(assertions, fits));
  const double share = std::min(held_out_share, most / std::max(count, 1.0));
  std::vector<Triple> slice;
  for (const Assertion& assertion : assertions) {
    if (fits(assertion) && Random(hash_of(~base.seed(), assertion.triple)).uniform() < share)
      slice.push_back(assertion.triple);
  }
  return base.comm.all_gather(slice);
}

void sort_distinct(std::vector<Triple>& triples) {
  std::ranges::sort(triples);
  erase_repeats(triples);
}

}  // namespace

HeldOut::HeldOut(const Base& base, const Assertions& assertions, std::vector<Triple> validation)
    : codes_(base.codes()) {
  const auto is_stated = [&](const Assertion& each) {
    return each.triple.relation < codes_.stated;
  };
  if (const Index stated = base.comm.sum(std::ranges::count_if(assertions, is_stated));
      stated < fewest_assertions)
    fail(
        "the sources have {}, which is too few to learn from; give at least {}, or use `predict` "
        "on a model without learning",
        counted(stated, "assertion"), fewest_assertions);
  if (validation.empty()) validation = slice_of(base, assertions, most_held_assertions, is_stated);
  std::ranges::copy(
      slice_of(base, assertions, most_held_denials,
               [&](const Assertion& each) { return codes_.is_denial(each.triple.relation); }),
      std::back_inserter(validation));
  for (const Triple& triple : validation) {
    if (codes_.is_denial(triple.relation)) {
      denied_.push_back({triple.start, codes_.denied_by(triple.relation), triple.end});
    } else {
      asserted_.push_back(triple);
    }
  }
  sort_distinct(asserted_);
  sort_distinct(denied_);
}

Assertions HeldOut::withhold(Assertions& assertions) const {
  Assertions withheld;
  std::erase_if(assertions, [&](const Assertion& assertion) {
    const auto [start, relation, end] = assertion.triple;
    const bool is_held =
        codes_.is_denial(relation)
            ? std::ranges::binary_search(denied_, Triple{start, codes_.denied_by(relation), end})
            : std::ranges::binary_search(asserted_, assertion.triple);
    if (is_held) withheld.push_back(assertion);
    return is_held;
  });
  return withheld;
}

void HeldOut::keep_answerable(const learned::Graph& graph) {
  const auto is_out_of_reach = [&](Triple triple) {
    return !graph.is_stated(triple.start) || !graph.is_stated(triple.end);
  };
  const Index all = std::ssize(asserted_);
  std::erase_if(asserted_, is_out_of_reach);
  std::erase_if(denied_, is_out_of_reach);
  if (std::ssize(asserted_) < fewest_held_out)
    fail(
        "only {} of the {} held-out assertions join concepts that other assertions name, which is "
        "too few to learn from; it takes {}, so give "
        "more assertions about the same concepts, or a larger --validation file",
        asserted_.size(), with_commas(all), fewest_held_out);
  log::note(fmt::format("judging on {} and {}",
                        counted(std::ssize(asserted_), "held-out assertion"),
                        counted(std::ssize(denied_), "denial")) +
            (all > std::ssize(asserted_)
                 ? fmt::format("; {} more name a concept that no other assertion does",
                               with_commas(all - std::ssize(asserted_)))
                 : ""));
  for (const auto& [start, relation, end] : asserted_) {
    answers_.push_back({start, learned::forwards(relation), end});
    answers_.push_back({end, learned::backwards(relation), start});
  }
  std::ranges::sort(answers_);
}

std::vector<Concept> HeldOut::answers(Concept named, Step step) const {
  std::vector<Concept> found;
  for (auto at = std::ranges::lower_bound(answers_, std::array{named, step, Concept{0}});
       at != answers_.end() && (*at)[0] == named && (*at)[1] == step; ++at)
    found.push_back((*at)[2]);
  return found;
}

}  // namespace blendspace::learning
