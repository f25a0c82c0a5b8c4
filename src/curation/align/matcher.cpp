#include "curation/align/matcher.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/sorted.hpp"
#include "parallel/structs.hpp"
#include "query/space/closeness.hpp"

namespace blendspace::curation {
namespace {

/// How many right concepts are proposed by neighbours, by embedding, and by name.
constexpr Index proposed_by_neighbours = 20;
constexpr Index proposed_by_embedding = 40;
constexpr Index nearest_count = 10;
constexpr float least_belief = 0.03F;

constexpr const char* starts_path = "/starts";
constexpr const char* candidates_path = "/candidates";

/// Round numbers, near those that `tests/bench/curation.py fit-align dbp15k` prints.
constexpr MatchFeatures prior_feature_weights{.intercept = -6,
                                              .overlap = 3,
                                              .rare_overlap = 3,
                                              .rare_overlap_root = 2,
                                              .shared = 1,
                                              .alike = 1,
                                              .exclusive = 1,
                                              .sole = 1,
                                              .left_only = -0.3F,
                                              .right_only = -0.3F,
                                              .relations = 2,
                                              .degree_gap = -0.5F,
                                              .right_degree = 0,
                                              .embedding = 1,
                                              .embedding_gap = 1,
                                              .gain = 2,
                                              .is_linked = 0,
                                              .spelling = 6,
                                              .spelling_gap = 3,
                                              .same_spelling = 2,
                                              .text = 5,
                                              .text_gap = 3};

/// At length 1. Empty without a space.
query::Vector embedding_in(const query::Session* space, Item item) {
  return space != nullptr ? query::unit(space->space.vector(item)) : query::Vector();
}

/// What `similar` adds to the cosines across a bridge, by right place. None without a space.
std::vector<Scored> gains_in(const query::Session* space, Item left, const AlignedSource& right) {
  std::vector<Scored> found;
  if (space == nullptr) return found;
  for (const auto& [item, gain] : query::linked_neighbours(space->model, left)) {
    if (right.place_of(item) >= 0) found.push_back({right.place_of(item), gain});
  }
  return found;
}

/// Collective. For each owned left concept that is open, the free right ones of the likest text.
std::vector<std::vector<Scored>> nearest_by_text(parallel::Comm comm, const AlignedSource& left,
                                                 const AlignedSource& right,
                                                 const SeedLinks& seeds) {
  std::vector<std::vector<Scored>> lists(left.owners.size());
  if (left.texts == nullptr) return lists;
  comm.agree([&] {
    graph::Sums sums(left.texts->concepts());
    const auto is_free = [&](Concept other) {
      return right.place_of(other) >= 0 && seeds.is_free(right.place_of(other));
    };
    for (Index place = left.owners.begin(); place < left.owners.end(); ++place) {
      if (!seeds.is_open(place)) continue;
      for (const auto& [other, cosine] :
           left.texts->likest(static_cast<Concept>(left.item(place)), predict::TextField::words,
                              nearest_count, is_free, sums))
        lists[place - left.owners.begin()].push_back({right.place_of(other), cosine});
    }
  });
  return lists;
}

}  // namespace

MatchWeights prior_weights() {
  const std::array numbers = numbers_of(prior_feature_weights);
  return {{numbers.begin(), numbers.end()}};
}

void save_weights(parallel::ArraySink& sink, const std::string& path,
                  std::span<const MatchWeights> rounds) {
  std::vector<double> numbers;
  for (const MatchWeights& round : rounds) {
    numbers.insert(numbers.end(), round.of_features.begin(), round.of_features.end());
    numbers.push_back(round.unmatched_odds);
  }
  sink.write_once(path, numbers, match_feature_count + 1);
}

std::vector<MatchWeights> load_weights(const parallel::ArraySource& saved,
                                       const std::string& path) {
  std::vector<MatchWeights> rounds;
  for (Index round = 0; round < saved.rows(path); ++round) {
    const Buffer<double> numbers = saved.read<double>(path, round, 1);
    rounds.push_back({{numbers.begin(), numbers.end() - 1}, numbers.back()});
  }
  return rounds;
}

Matcher::Matcher(parallel::Comm comm, const AlignedSource& left, const AlignedSource& right,
                 const SeedLinks& seeds, bool uses_spelling, Index kept)
    : comm_(comm),
      left_(left),
      right_(right),
      seeds_(seeds),
      uses_spelling_(uses_spelling),
      kept_(std::max(kept, nearest_count)),
      by_embedding_(left.owners.size()),
      by_name_(left.owners.size()),
      by_text_(nearest_by_text(comm, left, right, seeds)),
      right_profiles_(std::make_unique<Cache<Index, Profile>>(most_profile_bytes)),
      candidates_(left.owners.size()),
      freedoms_(graph::zeroed_numbers(static_cast<Concept>(right.owners.total()))) {
  if (!uses_spelling_) return;
  const PairScore of_names{[](const AlignedSource& source, Index place) {
    return Trigrams(source.name(place)).sketch();
  }};
  by_name_ = nearest_across(comm, left, right, seeds, of_names, nearest_count);
}

void Matcher::use_space(const query::Session& space) {
  space_ = &space;
  right_profiles_ = std::make_unique<Cache<Index, Profile>>(most_profile_bytes);
  are_profiles_stale_ = true;
  const PairScore in_space{
      [&](const AlignedSource& source, Index place) {
        return embedding_in(space_, source.item(place));
      },
      [&](Index place) { return gains_in(space_, left_.item(place), right_); }};
  by_embedding_ = nearest_across(comm_, left_, right_, seeds_, in_space,
                                 std::max(kept_, proposed_by_embedding));
}

Matcher::Profile Matcher::profile_of(const AlignedSource& source, Index place) const {
  return {embedding_in(space_, source.item(place)),
          Trigrams(uses_spelling_ ? source.name(place) : "")};
}

std::vector<Beliefs> Matcher::beliefs() const {
  std::vector<Beliefs> all(candidates_.size());
  for (std::size_t a = 0; a < all.size(); ++a) {
    const Index place = left_.owners.begin() + static_cast<Index>(a);
    if (seeds_.is_open(place)) {
      for (std::size_t i = 0; i < std::min(all[a].size(), candidates_[a].size()) &&
                              candidates_[a][i].chance >= least_belief;
           ++i)
        all[a][i] = {candidates_[a][i].right, candidates_[a][i].chance};
      continue;
    }
    // A word with many translations says less through each.
    const std::vector<Index> partners = seeds_.partners(place);
    for (std::size_t i = 0; i < std::min(all[a].size(), partners.size()); ++i)
      all[a][i] = {partners[i], 1 / std::sqrt(static_cast<float>(partners.size()))};
  }
  return all;
}

std::vector<NeighbourhoodComparer::Coverage> Matcher::right_coverage(
    std::span<const Beliefs> own) const {
  std::vector<Index> places;
  for (const Beliefs& each : own) {
    for (const Belief& belief : each) places.push_back(belief.right);
  }
  const GhostPlaces ghosts(comm_, right_.owners, places);
  std::vector<Index> sums(ghosts.size(), 0);
  for (const Beliefs& each : own) {
    for (const Belief& belief : each)
      sums[ghosts.position_of(belief.right)] += in_chance_units(belief.chance);
  }
  std::vector<Index> taken(right_.owners.size(), 0);
  ghosts.halo.reduce(sums.data(), taken.data());

  const Buffer<Index> of_neighbours = right_.of_neighbours(taken);
  std::vector<NeighbourhoodComparer::Coverage> matched(taken.size());
  for (std::size_t b = 0; b < matched.size(); ++b) {
    for (const AlignedSource::OwnedEdge& owned :
         right_.owned_edges(right_.owners.begin() + static_cast<Index>(b))) {
      const float amount =
          owned.share *
          static_cast<float>(
              std::min(1.0, static_cast<double>(of_neighbours[owned.neighbour]) * chance_unit));
      matched[b].plain += amount;
      matched[b].rare += amount * owned.rarity;
    }
  }
  return matched;
}

/// The likeliest of the last round stay, with the features that cannot have changed.
void Matcher::renew_candidates(Index place, NeighbourhoodComparer& comparer) {
  const auto is_free = [&](Index right) {
    std::uint32_t& kept = freedoms_[right];
    if (kept == 0) kept = seeds_.is_free(right) ? 1 : 2;
    return kept == 1;
  };
  const Index a = place - left_.owners.begin();
  const std::vector<CandidateMatch> earlier = std::exchange(candidates_[a], {});
  if (!seeds_.is_open(place)) return;
  comparer.set_left(place);
  std::vector<Index> places;
  for (const std::vector<Scored>& list :
       {comparer.propose(std::max(proposed_by_neighbours, kept_), is_free), by_embedding_[a],
        by_name_[a], by_text_[a]}) {
    for (const Scored& each : list) places.push_back(each.item);
  }
  for (const CandidateMatch& candidate :
       std::span(earlier).first(std::min<std::size_t>(earlier.size(), nearest_count)))
    places.push_back(candidate.right);
  std::ranges::sort(places);
  erase_repeats(places);
  std::erase_if(places,
                [&](Index right) { return !is_free(right) || seeds_.is_non_match(place, right); });

  candidates_[a].reserve(places.size());
  const bool has_profiles = space_ != nullptr || uses_spelling_;
  std::optional<Profile> own;
  const std::vector<Scored> gains = gains_in(space_, left_.item(place), right_);
  float best_embedding = -1;
  float best_spelling = 0;
  float best_text = 0;
  for (const Index right : places) {
    MatchFeatures& features = candidates_[a].emplace_back(CandidateMatch{right}).features;
    const auto known = has_profiles && !are_profiles_stale_
                           ? std::ranges::find(earlier, right, &CandidateMatch::right)
                           : earlier.end();
    if (known != earlier.end()) {
      features = known->features;
    } else if (has_profiles) {
      if (!own) own = profile_of(left_, place);
      const std::shared_ptr<const Profile> theirs =
          right_profiles_->get(right, [&] { return profile_of(right_, right); });
      features.embedding = static_cast<float>(query::dot(own->embedding, theirs->embedding));
      const auto gain = std::ranges::lower_bound(gains, right, {}, &Scored::item);
      if (gain != gains.end() && gain->item == right)
        features.gain = static_cast<float>(gain->score);
      features.spelling = own->name.likeness(theirs->name);
      features.same_spelling = features.spelling == 1 ? 1 : 0;
    }
    if (left_.texts != nullptr)
      features.text = left_.texts->cosine(static_cast<Concept>(left_.item(place)),
                                          static_cast<Concept>(right_.item(right)));
    best_text = std::max(best_text, features.text);
    comparer.set_features(right, features);
    features.is_linked = !seeds_.are_one_to_one && seeds_.is_linked(right) ? 1 : 0;
    best_embedding = std::max(best_embedding, features.embedding);
    best_spelling = std::max(best_spelling, features.spelling);
  }
  for (CandidateMatch& candidate : candidates_[a]) {
    candidate.features.embedding_gap = candidate.features.embedding - best_embedding;
    candidate.features.spelling_gap = candidate.features.spelling - best_spelling;
    candidate.features.text_gap = candidate.features.text - best_text;
  }
}

void Matcher::begin_round(const MatchWeights& weights) {
  const std::vector<Beliefs> own = beliefs();
  const Buffer<Beliefs> near = left_.of_neighbours(own);
  const RelationAlignment relations(comm_, left_, right_, own, near);
  const std::vector<NeighbourhoodComparer::Coverage> matched = right_coverage(own);
  NeighbourhoodComparer comparer(left_, right_, relations, near);
  comm_.agree([&] {
    for (Index place = left_.owners.begin(); place < left_.owners.end(); ++place)
      renew_candidates(place, comparer);
  });

  are_profiles_stale_ = false;

  const Assignment& assignment = assignment_.emplace(comm_, right_.owners, candidates_);
  const std::vector<NeighbourhoodComparer::Coverage> of_candidates =
      assignment.of_candidates(matched);
  for (auto next = of_candidates.begin(); std::vector<CandidateMatch> & of_left : candidates_) {
    for (CandidateMatch& candidate : of_left)
      NeighbourhoodComparer::finish_features(*next++, candidate.features);
  }

  set_chances(weights);
}

void Matcher::end_round(const MatchWeights& weights) {
  if (weights != last_weights_) set_chances(weights);
  assignment_.reset();
  for (std::vector<CandidateMatch>& of_left : candidates_)
    std::ranges::stable_sort(of_left, std::greater(), &CandidateMatch::chance);
}

void Matcher::set_chances(const MatchWeights& weights) {
  std::vector<double> unmatched_odds;
  for (Index place = left_.owners.begin(); place < left_.owners.end(); ++place)
    unmatched_odds.push_back(seeds_.is_held_out(place) ? 1 : weights.unmatched_odds);
  assignment_.value().set_chances(weights.of_features, unmatched_odds, seeds_.are_one_to_one);
  last_weights_ = weights;
}

void Matcher::save(parallel::ArraySink& sink) const {
  std::vector<std::uint64_t> starts{0};
  std::vector<CandidateMatch> all;
  for (const std::vector<CandidateMatch>& of_left : candidates_) {
    all.insert(all.end(), of_left.begin(), of_left.end());
    starts.push_back(all.size());
  }
  sink.write_offsets(starts_path, starts);
  parallel::write_structs<std::uint32_t>(sink, candidates_path, all);
}

void Matcher::restore(const parallel::ArraySource& saved) {
  comm_.agree([&] {
    const Buffer<Index> starts =
        saved.read<Index>(starts_path, left_.owners.begin(), left_.owners.size() + 1);
    const Buffer<CandidateMatch> all = parallel::read_structs<std::uint32_t, CandidateMatch>(
        saved, candidates_path, starts.front(), starts.back() - starts.front());
    for (std::size_t a = 0; a < candidates_.size(); ++a)
      candidates_[a].assign(all.begin() + (starts[a] - starts[0]),
                            all.begin() + (starts[a + 1] - starts[0]));
  });
}

void Matcher::keep_best_matches() {
  if (seeds_.are_one_to_one)
    return Assignment(comm_, right_.owners, candidates_).keep_best_matches();
  for (std::vector<CandidateMatch>& of_left : candidates_)
    of_left.resize(std::min<std::size_t>(of_left.size(), 1));
}

}  // namespace blendspace::curation
