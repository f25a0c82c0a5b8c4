#include "curation/align/matcher.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>

#include "core/sorted.hpp"
#include "curation/align/nearest.hpp"
#include "curation/align/rivalry.hpp"
#include "curation/choices.hpp"

namespace blendspace::curation {
namespace {

/// How many right concepts are put forward by neighbours, and by position or name.
constexpr Index nominated = 20;
constexpr Index nearest_count = 10;
constexpr float least_belief = 0.03F;

/// Where a fit starts, and all that there is without links to fit on. They are round numbers, near
/// those that `tests/bench/curation.py fit-align dbp15k` prints.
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
constexpr double weight_spread = 2;

std::vector<double> as_weights(const Clues& clues) {
  const std::array numbers = numbers_of(clues);
  return {numbers.begin(), numbers.end()};
}

void sort_by_chance(Suitors& suitors) {
  for (std::vector<Suitor>& of_left : suitors)
    std::ranges::stable_sort(of_left, std::greater(), &Suitor::chance);
}

}  // namespace

Matcher::Matcher(parallel::Comm comm, const Side& left, const Side& right, const Seeds& seeds,
                 bool uses_spelling, Index kept)
    : comm_(comm),
      left_(left),
      right_(right),
      seeds_(seeds),
      uses_spelling_(uses_spelling),
      kept_(std::max(kept, nearest_count)),
      by_name_(left.owners.size()),
      suitors_(left.owners.size()),
      weights_(as_weights(usual_weights)) {
  if (!uses_spelling) return;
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
  // A direct view is taken where the space has the most to say.
  const Index count = view.is_direct ? std::max(kept_, 2 * nominated) : kept_;
  comm_.agree([&] {
    by_position_ = nearest_across(left_, right_, in_space, count,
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
    if (is_open(place)) {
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
  if (!is_open(place)) return;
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
  std::erase_if(places, std::not_fn(is_free));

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

void Matcher::round(bool fits) {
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

  Rivalry rivalry(comm_, right_.owners, suitors_);
  const std::vector<Scout::Matched> of_suitors = rivalry.of_suitors(matched);
  comm_.agree([&] {
    auto next = of_suitors.begin();
    for (std::size_t a = 0; a < suitors_.size(); ++a) {
      if (!suitors_[a].empty()) scout.turn_to(left_.owners.begin() + static_cast<Index>(a));
      for (Suitor& suitor : suitors_[a]) scout.examine(suitor.right, *next++, suitor.clues);
    }
  });
  rivalry.settle(weights_, lone_odds(), seeds_.are_one_to_one);
  if (fits) {
    fit();
    rivalry.settle(weights_, lone_odds(), seeds_.are_one_to_one);
    if (seeds_.are_one_to_one) reweigh_loneliness();
  }
  sort_by_chance(suitors_);
}

std::vector<double> Matcher::lone_odds() const {
  std::vector<double> odds;
  for (Index place = left_.owners.begin(); place < left_.owners.end(); ++place)
    odds.push_back(seeds_.is_held_out(place) ? 1 : loneliness_);
  return odds;
}

void Matcher::fit() {
  Choices choices(clue_count);
  for (Index place = left_.owners.begin(); place < left_.owners.end(); ++place) {
    if (!seeds_.is_held_out(place)) continue;
    const std::vector<Index> partners = seeds_.partners(place);
    choices.begin(place);
    for (const Suitor& suitor : suitors_[place - left_.owners.begin()])
      choices.add(numbers_of(suitor.clues), std::log(suitor.freedom),
                  std::ranges::count(partners, suitor.right) > 0);
  }
  weights_ = choices.fit(comm_, as_weights(usual_weights), weight_spread, weights_);
}

/// How many concepts have no partner cannot be known from the links. So this takes a step of EM
/// towards the share that the chances themselves suggest (Saerens, Latinne and Decaestecker 2002).
void Matcher::reweigh_loneliness() {
  constexpr double widest_shift = 20;
  // For the other concepts and then the held-out ones: the chances of having a partner, and of
  // having none.
  std::array<Index, 4> sums{};
  for (Index place = left_.owners.begin(); place < left_.owners.end(); ++place) {
    if (!is_open(place)) continue;
    double paired = 0;
    for (const Suitor& suitor : suitors_[place - left_.owners.begin()]) paired += suitor.chance;
    Index* of_group = &sums[seeds_.is_held_out(place) ? 2 : 0];
    of_group[0] += static_cast<Index>(paired / chance_unit);
    of_group[1] += static_cast<Index>(std::max(0.0, 1 - paired) / chance_unit);
  }
  comm_.reduce_in_place(sums);
  const auto odds = [&](std::size_t group) {
    return (static_cast<double>(sums[group + 1]) * chance_unit + 1) /
           (static_cast<double>(sums[group]) * chance_unit + 1);
  };
  loneliness_ = std::clamp(odds(0) / odds(2), 1 / widest_shift, widest_shift);
}

double Matcher::held_out_hits() const {
  Index asked = 0;
  Index found = 0;
  for (Index place = left_.owners.begin(); place < left_.owners.end(); ++place) {
    const std::vector<Index> partners = seeds_.partners(place);
    if (!seeds_.is_held_out(place) ||
        std::ranges::none_of(partners, [&](Index right) { return seeds_.is_free(right); }))
      continue;
    const std::vector<Suitor>& own = suitors_[place - left_.owners.begin()];
    ++asked;
    if (!own.empty() && std::ranges::count(partners, own.front().right) > 0) ++found;
  }
  return static_cast<double>(comm_.sum(found)) /
         static_cast<double>(std::max<Index>(1, comm_.sum(asked)));
}

void Matcher::pair_off() {
  if (seeds_.are_one_to_one) return Rivalry(comm_, right_.owners, suitors_).pair_off();
  for (std::vector<Suitor>& of_left : suitors_)
    of_left.resize(std::min<std::size_t>(of_left.size(), 1));
}

}  // namespace blendspace::curation
