#include "curation/align/matcher.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>

#include "core/sorted.hpp"
#include "curation/align/nearest.hpp"

namespace blendspace::curation {
namespace {

/// How many right concepts are put forward by neighbours, by position, and by name.
constexpr Index nominated = 20;
constexpr Index nominated_by_position = 40;
constexpr Index nearest_count = 10;
constexpr float least_belief = 0.03F;

/// Round numbers, near those that `tests/bench/curation.py fit-align dbp15k` prints.
constexpr Clues usual_weights{.one = -6,
                              .overlap = 3,
                              .rare_overlap = 3,
                              .rare_overlap_root = 2,
                              .shared = 1,
                              .alike = 1,
                              .exclusive = 1,
                              .sole = 1,
                              .left_alone = -0.3F,
                              .right_alone = -0.3F,
                              .relations = 2,
                              .degree_gap = -0.5F,
                              .right_degree = 0,
                              .position = 1,
                              .position_gap = 1,
                              .gain = 2,
                              .is_linked = 0,
                              .spelling = 6,
                              .spelling_gap = 3,
                              .same_spelling = 2};

void sort_by_chance(Suitors& suitors) {
  for (std::vector<Suitor>& of_left : suitors)
    std::ranges::stable_sort(of_left, std::greater(), &Suitor::chance);
}

}  // namespace

Weighing usual_weighing() {
  const std::array numbers = numbers_of(usual_weights);
  return {{numbers.begin(), numbers.end()}};
}

Matcher::Matcher(parallel::Comm comm, const Side& left, const Side& right, const Seeds& seeds,
                 const Options& options)
    : comm_(comm),
      left_(left),
      right_(right),
      seeds_(seeds),
      uses_spelling_(options.uses_spelling),
      kept_(std::max(options.kept, nearest_count)),
      by_position_(left.owners.size()),
      by_name_(left.owners.size()),
      right_looks_(std::make_unique<Cache<Index, Looks>>(most_looks_bytes)),
      suitors_(left.owners.size()) {
  if (!uses_spelling_) return;
  const Likeness of_names{
      [](const Side& side, Index place) { return Name(side.name(place)).sketch(); }};
  comm.agree([&] {
    by_name_ = nearest_across(left, right, of_names, nearest_count,
                              [&](Index place) { return seeds.is_free(place); });
  });
}

void Matcher::look(View view) {
  view_ = view;
  right_looks_ = std::make_unique<Cache<Index, Looks>>(most_looks_bytes);
  are_looks_stale_ = true;
  const Likeness in_space{[&](const Side& side, Index place) { return view.position(side, place); },
                          [&](Index place) { return view.gains(left_, place, right_); }};
  comm_.agree([&] {
    by_position_ = nearest_across(left_, right_, in_space, std::max(kept_, nominated_by_position),
                                  [&](Index place) { return seeds_.is_free(place); });
  });
}

Matcher::Looks Matcher::looks_of(const Side& side, Index place) const {
  return {view_.position(side, place), Name(uses_spelling_ ? side.name(place) : "")};
}

std::vector<Beliefs> Matcher::beliefs() const {
  std::vector<Beliefs> all(suitors_.size());
  for (std::size_t a = 0; a < all.size(); ++a) {
    const Index place = left_.owners.begin() + static_cast<Index>(a);
    if (seeds_.is_open(place)) {
      for (std::size_t i = 0;
           i < std::min(all[a].size(), suitors_[a].size()) && suitors_[a][i].chance >= least_belief;
           ++i)
        all[a][i] = {suitors_[a][i].right, suitors_[a][i].chance};
      continue;
    }
    // A word with many translations says less through each.
    const std::vector<Index> partners = seeds_.partners(place);
    for (std::size_t i = 0; i < std::min(all[a].size(), partners.size()); ++i)
      all[a][i] = {partners[i], 1 / std::sqrt(static_cast<float>(partners.size()))};
  }
  return all;
}

std::vector<Scout::Matched> Matcher::matched_on_the_right(std::span<const Beliefs> own) const {
  std::vector<Index> places;
  for (const Beliefs& each : own) {
    for (const Belief& belief : each) places.push_back(belief.right);
  }
  const Wanted wanted(comm_, right_.owners, places);
  std::vector<Index> sums(wanted.size(), 0);
  for (const Beliefs& each : own) {
    for (const Belief& belief : each)
      sums[wanted.position_of(belief.right)] += static_cast<Index>(belief.chance / chance_unit);
  }
  std::vector<Index> taken(right_.owners.size(), 0);
  wanted.halo.reduce(sums.data(), taken.data());

  const Buffer<Index> of_neighbours = right_.of_neighbours(taken);
  std::vector<Scout::Matched> matched(taken.size());
  for (std::size_t b = 0; b < matched.size(); ++b) {
    for (const Side::Tie& tie : right_.ties(right_.owners.begin() + static_cast<Index>(b))) {
      const float amount =
          tie.share * static_cast<float>(std::min(
                          1.0, static_cast<double>(of_neighbours[tie.neighbour]) * chance_unit));
      matched[b].plain += amount;
      matched[b].rare += amount * tie.rarity;
    }
  }
  return matched;
}

/// The likeliest of the last round stay, with the clues that cannot have changed.
void Matcher::renew_suitors(Index place, Scout& scout, const std::function<bool(Index)>& is_free) {
  const Index a = place - left_.owners.begin();
  const std::vector<Suitor> earlier = std::exchange(suitors_[a], {});
  if (!seeds_.is_open(place)) return;
  scout.turn_to(place);
  std::vector<Index> places;
  for (const std::vector<Scored>& list :
       {scout.nominate(std::max(nominated, kept_), is_free), by_position_[a], by_name_[a]}) {
    for (const Scored& each : list) places.push_back(each.item);
  }
  for (const Suitor& suitor :
       std::span(earlier).first(std::min<std::size_t>(earlier.size(), nearest_count)))
    places.push_back(suitor.right);
  std::ranges::sort(places);
  erase_repeats(places);
  std::erase_if(places,
                [&](Index right) { return !is_free(right) || seeds_.is_non_match(place, right); });

  std::optional<Looks> own;
  const std::vector<Scored> gains = view_.gains(left_, place, right_);
  float best_position = -1;
  float best_spelling = 0;
  for (const Index right : places) {
    Clues& clues = suitors_[a].emplace_back(Suitor{right}).clues;
    if (const auto known = std::ranges::find(earlier, right, &Suitor::right);
        known != earlier.end() && !are_looks_stale_) {
      clues = known->clues;
    } else {
      if (!own) own = looks_of(left_, place);
      const std::shared_ptr<const Looks> theirs =
          right_looks_->get(right, [&] { return looks_of(right_, right); });
      clues.position = static_cast<float>(query::dot(own->position, theirs->position));
      const auto gain = std::ranges::lower_bound(gains, right, {}, &Scored::item);
      if (gain != gains.end() && gain->item == right) clues.gain = static_cast<float>(gain->score);
      clues.spelling = own->name.likeness(theirs->name);
      clues.same_spelling = clues.spelling == 1 ? 1 : 0;
    }
    clues.is_linked = !seeds_.are_one_to_one && seeds_.is_linked(right) ? 1 : 0;
    best_position = std::max(best_position, clues.position);
    best_spelling = std::max(best_spelling, clues.spelling);
  }
  for (Suitor& suitor : suitors_[a]) {
    suitor.clues.position_gap = suitor.clues.position - best_position;
    suitor.clues.spelling_gap = suitor.clues.spelling - best_spelling;
  }
}

void Matcher::begin_round(const Weighing& weighing) {
  const std::vector<Beliefs> own = beliefs();
  const Buffer<Beliefs> near = left_.of_neighbours(own);
  const Counterparts counterparts(comm_, left_, right_, own, near);
  const std::vector<Scout::Matched> matched = matched_on_the_right(own);
  Scout scout(left_, right_, counterparts, near);
  comm_.agree([&] {
    query::ItemMap<bool> known_free;
    const auto is_free = [&](Index place) {
      const auto [known, is_new] = known_free.try_emplace(place);
      return is_new ? known.value() = seeds_.is_free(place) : known->second;
    };
    for (Index place = left_.owners.begin(); place < left_.owners.end(); ++place)
      renew_suitors(place, scout, is_free);
  });

  are_looks_stale_ = false;

  const Rivalry& rivalry = rivalry_.emplace(comm_, right_.owners, suitors_);
  const std::vector<Scout::Matched> of_suitors = rivalry.of_suitors(matched);
  comm_.agree([&] {
    auto next = of_suitors.begin();
    for (std::size_t a = 0; a < suitors_.size(); ++a) {
      if (!suitors_[a].empty()) scout.turn_to(left_.owners.begin() + static_cast<Index>(a));
      for (Suitor& suitor : suitors_[a]) scout.examine(suitor.right, *next++, suitor.clues);
    }
  });
  settle(weighing);
}

void Matcher::end_round(const Weighing& weighing) {
  if (weighing != settled_by_) settle(weighing);
  rivalry_.reset();
  sort_by_chance(suitors_);
}

void Matcher::settle(const Weighing& weighing) {
  std::vector<double> lone_odds;
  for (Index place = left_.owners.begin(); place < left_.owners.end(); ++place)
    lone_odds.push_back(seeds_.is_held_out(place) ? 1 : weighing.loneliness);
  rivalry_.value().settle(weighing.weights, lone_odds, seeds_.are_one_to_one);
  settled_by_ = weighing;
}

void Matcher::pair_off() {
  if (seeds_.are_one_to_one) return Rivalry(comm_, right_.owners, suitors_).pair_off();
  for (std::vector<Suitor>& of_left : suitors_)
    of_left.resize(std::min<std::size_t>(of_left.size(), 1));
}

}  // namespace blendspace::curation
