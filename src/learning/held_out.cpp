#include "learning/held_out.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/sorted.hpp"

namespace blendspace::learning {

namespace {

constexpr double held_out_share = 0.1;
/// Of a larger base, this many are held out. Past the second size, they grow with its root.
constexpr double usual_held_assertions = 12'000;
constexpr double growing_from = 2'000'000;
/// Of each relation, as far as `held_out_share` allows.
constexpr double fewest_held_of_relation = 20;
constexpr double fewest_with_text = 5'000;
constexpr double most_held_denials = 2'000;
/// Fewer held-out triples than this cannot even set a ranker's offset.
constexpr Index fewest_held_out = 15;
constexpr Index fewest_assertions = 200;
/// A fold must have so many to tell an MRR or a completeness by. If that is more than a fifth, the
/// rest would be too few to fit on, and all are cross-validated.
constexpr Index fewest_checked = 500;
constexpr Index fewest_folds_checked_once = 5;
constexpr Index most_folds_checked_once = 8;

constexpr int folds_cross_validated = 3;

void sort_distinct(std::vector<Triple>& triples) {
  std::ranges::sort(triples);
  erase_repeats(triples);
}

}  // namespace

double usually_held_out(double assertions) {
  return std::min(held_out_share * assertions,
                  usual_held_assertions * std::sqrt(std::max(1.0, assertions / growing_from)));
}

Triple HeldOut::canonical(Triple triple) const {
  const auto [start, relation, end] = triple;
  const bool is_mirrored =
      is_symmetric_[codes_.is_denial(relation) ? codes_.denied_by(relation) : relation];
  return is_mirrored && end < start ? Triple{end, relation, start} : triple;
}

template <class ShareOf>
std::vector<Triple> HeldOut::slice_of(const Base& base, const WeightedTriples& assertions,
                                      ShareOf share_of) const {
  std::vector<Triple> slice;
  for (const WeightedTriple& assertion : assertions) {
    if (Random(hash_of(~seed_, assertion.triple)).uniform() < share_of(assertion.triple.relation) &&
        canonical(assertion.triple) == assertion.triple)

      slice.push_back(assertion.triple);
  }
  return base.comm.all_gather(slice);
}

void HeldOut::add(std::span<const Triple> triples) {
  for (const auto& [start, code, end] : triples) {
    const Relation relation = codes_.is_denial(code) ? codes_.denied_by(code) : code;
    std::vector<Triple>& kept = codes_.is_denial(code) ? denied_ : asserted_;
    kept.push_back({start, relation, end});
    if (is_symmetric_[relation]) kept.push_back({end, relation, start});
  }
  sort_distinct(asserted_);
  sort_distinct(denied_);
}

HeldOut::HeldOut(const Base& base, const WeightedTriples& assertions,
                 std::vector<Triple> validation, const predict::Texts* texts)
    : codes_(base.codes()),
      seed_(base.seed()),
      texts_(texts),
      covered_(codes_.stated, validation.empty()) {
  for (const std::string& relation : base.relations)
    is_symmetric_.push_back(base.recipe.is_symmetric(relation));
  std::vector<double> counts(codes_.all(), 0);
  for (const WeightedTriple& each : assertions) ++counts[each.triple.relation];
  base.comm.reduce_in_place(counts);
  const double stated = std::accumulate(counts.begin(), counts.begin() + codes_.stated, 0.0);
  const double denials = std::accumulate(counts.begin() + codes_.asserted(), counts.end(), 0.0);
  if (stated < fewest_assertions)

    fail(
        "the sources have {}, which is too few to learn from; give at least {}, or use `predict` "
        "on a model without learning",
        counted(std::llround(stated), "assertion"), fewest_assertions);
  const auto share_for = [](double wanted, double all) {
    return std::min(held_out_share, wanted / std::max(all, 1.0));
  };
  const double share = share_for(usually_held_out(stated), stated);
  const std::vector<Triple> slice = slice_of(
      base, assertions, [&](Relation relation) { return relation < codes_.stated ? share : 0; });
  add(slice_of(base, assertions, [&](Relation relation) {
    return codes_.is_denial(relation) ? share_for(most_held_denials, denials) : 0;
  }));

  add(validation.empty() ? slice : validation);
  if (!validation.empty()) {
    for (const Triple triple : asserted_) covered_[triple.relation] = true;
    validation = asserted_;
    std::erase_if(validation, [&](Triple triple) { return canonical(triple) != triple; });
    joined_ = missing_linked(base, assertions, validation, slice);
    std::erase_if(joined_, [&](Triple triple) {
      return !covered_[triple.relation] || std::ranges::binary_search(validation, triple);
    });
    add(joined_);
  }
  drawn_ = std::ssize(asserted_);
  // Text doubles the ranker's inputs, so a small validation file gets more examples beside it.
  const double beside_validation =
      texts != nullptr ? share_for(fewest_with_text - static_cast<double>(drawn_), stated) : 0;
  extra_ = slice_of(base, assertions, [&](Relation relation) {
    if (relation >= codes_.stated || !covered_[relation]) return 0.0;
    return validation.empty() ? share_for(fewest_held_of_relation, counts[relation])
                              : beside_validation;
  });
  std::ranges::transform(draw_cold_cases(base, texts, covered_, !validation.empty()),
                         std::back_inserter(extra_), [&](Triple each) { return canonical(each); });
  sort_distinct(extra_);
  std::erase_if(extra_, [&](Triple each) { return std::ranges::binary_search(asserted_, each); });
  add(extra_);
}

bool HeldOut::is_extra(Triple triple) const {
  return std::ranges::binary_search(extra_, canonical(triple));
}

bool HeldOut::is_measured(Triple triple) const {
  return canonical(triple) == triple && !std::ranges::binary_search(joined_, triple);
}

std::optional<int> HeldOut::fold_of(Triple triple) const {
  if (is_extra(triple)) return {};
  return static_cast<int>(hash_of(seed_, canonical(triple)) % folds_);
}

WeightedTriples HeldOut::withhold(WeightedTriples& assertions) const {
  WeightedTriples withheld;
  std::erase_if(assertions, [&](const WeightedTriple& assertion) {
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

void HeldOut::keep_answerable(const graph::Graph& graph) {
  const auto is_known = [&](Concept end) {
    return graph.is_stated(end) || (texts_ != nullptr && texts_->has(end));
  };
  const auto is_out_of_reach = [&](Triple triple) {
    return !is_known(triple.start) || !is_known(triple.end);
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
    answers_.push_back({start, forwards(relation), end});
    answers_.push_back({end, backwards(relation), start});
  }
  std::ranges::sort(answers_);
  const Index filled =
      std::ranges::count_if(asserted_, [&](Triple each) { return !is_extra(each); }) /
      fewest_checked;
  is_cross_validated_ = filled < fewest_folds_checked_once;
  folds_ = is_cross_validated_ ? folds_cross_validated
                               : static_cast<int>(std::min(filled, most_folds_checked_once));
}

std::vector<Concept> HeldOut::answers(Concept named, Slot slot) const {
  std::vector<Concept> found;
  for (auto at = std::ranges::lower_bound(answers_, std::array{named, slot, Concept{0}});
       at != answers_.end() && (*at)[0] == named && (*at)[1] == slot; ++at)
    found.push_back((*at)[2]);
  return found;
}

}  // namespace blendspace::learning
