#include "curation/duplicates/comparer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/sorted.hpp"

namespace blendspace::curation {
namespace {

/// Of an entry with more, an even sample is looked at.
constexpr Index most_traits = 120;
/// The search for rivals follows the rarest traits first, and then the ends that few have.
constexpr Index most_trait_holders = 12'000;
constexpr Index most_end_holders = 6'000;
constexpr Index commonest_followed_end = 300;
constexpr Index rival_count = 30;
constexpr std::size_t most_by_structure = 5;
constexpr std::size_t most_by_name = 5;
/// Any number of things have one thing in common, as papers have a gene that they cite.
constexpr Index fewest_shared_ends = 2;

float rarity(float holders) { return 1 / std::log(2 + holders); }
float signed_log(float x) { return std::copysign(std::log1p(std::abs(x)), x); }
Index count_true(const std::vector<bool>& bits) {
  return std::count(bits.begin(), bits.end(), true);
}

}  // namespace

double EntryComparer::degree_of(const Subject& subject) const {
  const auto degree = static_cast<double>(entries_.degree(subject.entry));
  if (subject.division == nullptr) return degree;
  const std::vector<Trait> sample = entries_.traits(subject.entry, most_traits);
  const auto own = std::ranges::count_if(sample, [&](Trait trait) { return subject.has(trait); });
  return degree * static_cast<double>(own) /
         static_cast<double>(std::max<Index>(1, std::ssize(sample)));
}

float EntryComparer::size_in(const Subject& subject, std::uint32_t group,
                             std::span<const Concept> ends) const {
  if (subject.division == nullptr) return static_cast<float>(ends.size());
  if (std::ssize(ends) > most_traits)
    return static_cast<float>(static_cast<double>(ends.size()) *
                              subject.division->share_of(subject.side));
  return static_cast<float>(std::ranges::count_if(ends, [&](Concept end) {
    return subject.has({group, end});
  }));
}

Index EntryComparer::ways_to(const Subject& subject, Concept end) {
  const std::span<const std::uint32_t> groups = entries_.groups(subject.entry, end, room_);
  return std::ranges::count_if(groups.first(std::min(std::ssize(groups), most_traits)),
                               [&](std::uint32_t group) {
                                 return subject.has({group, end});
                               });
}

void EntryComparer::take_traits(const Subject& first) {
  degree_ = degree_of(first);
  traits_ = entries_.traits(first.entry, most_traits);
  std::erase_if(traits_, [&](Trait trait) { return !first.has(trait); });
  trait_marks_.clear();
  ends_.clear();
  group_starts_.clear();
  sizes_.clear();
  for (std::size_t t = 0; t < traits_.size(); ++t) {
    const Trait trait = traits_[t];
    trait_marks_.push_back({static_cast<float>(entries_.holders(trait, room_).size() - 1)});
    ends_.push_back(trait.end);
    if (t > 0 && traits_[t - 1].group == trait.group) continue;
    group_starts_.push_back(t);
    sizes_.push_back(size_in(first, trait.group, entries_.ends(first.entry, trait.group)));
  }
  group_starts_.push_back(traits_.size());
  std::ranges::sort(ends_);
  erase_repeats(ends_);
  end_marks_.clear();
  for (const Concept end : ends_)
    end_marks_.push_back({static_cast<float>(entries_.holder_count(end) - 1)});
  end_places_.clear();
  for (const Trait trait : traits_)
    end_places_.push_back(std::ranges::lower_bound(ends_, trait.end) - ends_.begin());
}

/// A twin is met under the first entry's own number.
std::vector<Scored> EntryComparer::likest(const Subject& first, const Subject* twin) {
  const auto rarest_first = [](std::span<const Mark> marks) {
    std::vector<std::size_t> order(marks.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return marks[i].others; });
    return order;
  };
  const auto add = [&](std::span<const EntryId> holders, float weight, Index twins_count) {
    for (const EntryId other : holders) {
      if (other != first.entry) sums_.add(other, weight);
    }
    if (twins_count > 0) sums_.add(first.entry, weight * static_cast<float>(twins_count));
  };
  Index work = 0;
  for (const std::size_t t : rarest_first(trait_marks_)) {
    if ((work += static_cast<Index>(trait_marks_[t].others)) > most_trait_holders) break;
    add(entries_.holders(traits_[t], room_), rarity(trait_marks_[t].others),
        twin != nullptr && twin->has(traits_[t]) ? 1 : 0);
  }
  work = 0;
  for (const std::size_t e : rarest_first(end_marks_)) {
    const auto holders = static_cast<Index>(end_marks_[e].others);
    if (holders > commonest_followed_end || (work += holders) > most_end_holders) break;
    const Index twins_count = twin != nullptr ? ways_to(*twin, ends_[e]) : 0;
    add(entries_.holders(ends_[e], room_), rarity(end_marks_[e].others) / 2, twins_count);
  }
  Best best(rival_count);
  sums_.drain([&](EntryId other, float sum) {
    if (!best.admits(sum / std::sqrt(2.0))) return;
    const double share = other == first.entry ? twin->division->share_of(twin->side) : 1;
    best.offer(other,
               sum / std::sqrt(1 + share * static_cast<double>(entries_.rough_degree(other))));
  });
  return best.take();
}

void EntryComparer::look_at(Compared& other) {
  const Subject& subject = other.subject;
  other.degree = degree_of(subject);
  other.has_trait.assign(traits_.size(), false);
  other.has_end.assign(ends_.size(), false);
  for (std::size_t g = 0; g < sizes_.size(); ++g) {
    const std::uint32_t group = traits_[group_starts_[g]].group;
    const graph::Run run{.ends = entries_.ends(subject.entry, group)};
    other.sizes.push_back(size_in(subject, group, run.ends));
    for (std::size_t t = group_starts_[g]; t < group_starts_[g + 1]; ++t) {
      if (run.has(traits_[t].end) && subject.has(traits_[t]))
        other.has_trait[t] = other.has_end[end_places_[t]] = true;
    }
  }
  for (std::size_t e = 0; e < ends_.size(); ++e)
    other.has_end[e] = other.has_end[e] || ways_to(subject, ends_[e]) > 0;
}

void EntryComparer::survey(const Subject& first, const Subject* second) {
  take_traits(first);
  compared_.clear();
  if (second != nullptr) compared_.push_back({*second});
  const auto place_of = [&](EntryId entry) -> Compared& {
    const auto found = std::ranges::find(compared_, entry,
                                         [](const Compared& each) { return each.subject.entry; });
    return found != compared_.end() ? *found : compared_.emplace_back(Compared{{entry}});
  };
  const bool is_divided = first.division != nullptr;
  for (const auto& [entry, likeness] : likest(first, is_divided ? second : nullptr))
    place_of(static_cast<EntryId>(entry)).is_rival = true;
  for (const EntryId entry : second == nullptr ? names_.near(first.name) : std::vector<EntryId>()) {
    EntryName name(entries_.name(entry));
    if (entry != first.entry && kinship_of(first.name, name) != Kinship::unlike)
      place_of(entry).subject.name = std::move(name);
  }
  rival_count_ = 0;
  for (Compared& other : compared_) {
    look_at(other);
    if (!other.is_rival) continue;
    ++rival_count_;
    for (std::size_t t = 0; t < traits_.size(); ++t)
      trait_marks_[t].rivals += other.has_trait[t] ? 1 : 0;
    for (std::size_t e = 0; e < ends_.size(); ++e) end_marks_[e].rivals += other.has_end[e] ? 1 : 0;
  }
  for (Compared& other : compared_) {
    const PairFeatures::Sharing& traits = other.features.traits =
        sharing(trait_marks_, other.has_trait, other);
    const PairFeatures::Sharing& ends = other.features.ends =
        sharing(end_marks_, other.has_end, other);
    other.likeness = (traits.by_rarity + ends.by_rarity) / 2 *
                     static_cast<float>(std::sqrt((degree_ + 1) / (other.degree + 1)));
  }
}

PairFeatures::Sharing EntryComparer::sharing(std::span<const Mark> marks,
                                             const std::vector<bool>& has,
                                             const Compared& other) const {
  // As if a few more rivals had been seen, of which hardly any has it.
  constexpr float unseen_rivals = 2;
  constexpr float unseen_holders = 0.1F;
  const auto shared = static_cast<float>(count_true(has));
  if (shared == 0) return {};
  const auto all = static_cast<float>(marks.size());
  const float even_chance = shared / (all + 1);
  // A twin's traits are counted once among the holders, with the first's own.
  const float counted = other.subject.division == nullptr ? 1 : 0;
  const float own = other.is_rival ? 1 : 0;
  PairFeatures::Sharing found{};
  float rarities = 0;
  float usualness = 0;
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const float others = std::max(0.0F, marks[i].others - (has[i] ? counted : 0));
    const float usual = (marks[i].rivals - (has[i] ? own : 0) + unseen_holders) /
                        (rival_count_ - own + unseen_rivals);
    rarities += rarity(others);
    usualness += usual;
    found.evenness += std::log(has[i] ? even_chance / usual : (1 - even_chance) / (1 - usual));
    if (!has[i]) continue;
    found.by_rarity += rarity(others);
    found.rarest = std::max(found.rarest, rarity(others));
    found.exclusive += 1 / (1 + others);
    found.surprise -= std::log(usual);
    found.oddness -= usual / shared;
  }
  found.count = std::log1p(shared);
  found.of_first = shared / all;
  found.of_second =
      static_cast<float>(std::min(1.0, found.of_first * degree_ / std::max(1.0, other.degree)));
  found.by_rarity /= rarities;
  found.exclusive = std::log1p(found.exclusive);
  found.surprise = std::log1p(found.surprise);
  found.oddness += usualness / all;
  found.evenness = signed_log(found.evenness);
  return found;
}

void EntryComparer::describe_groups(Compared& other) const {
  auto& [shared_groups, conflicts, imbalance] = other.features.groups;
  const auto share = static_cast<float>(degree_ / (degree_ + other.degree));
  for (std::size_t g = 0; g < sizes_.size(); ++g) {
    const float both = sizes_[g] + other.sizes[g];
    imbalance += std::pow(sizes_[g] - share * both, 2.0F) / (1 + both * share * (1 - share));
    if (other.sizes[g] == 0) continue;
    ++shared_groups;
    bool agree = false;
    for (std::size_t t = group_starts_[g]; t < group_starts_[g + 1]; ++t)
      agree = agree || other.has_trait[t];
    if (agree) continue;
    float having = 2;
    float having_as_many = 1;
    for (const Compared& rival : compared_) {
      if (&rival == &other || !rival.is_rival || rival.sizes[g] == 0) continue;
      ++having;
      having_as_many += rival.sizes[g] >= both ? 1 : 0;
    }
    conflicts += std::log(having / having_as_many);
  }
  const auto groups = static_cast<float>(std::max<std::size_t>(1, sizes_.size()));
  shared_groups /= groups;
  conflicts = std::log1p(conflicts);
  imbalance = std::log1p(imbalance / groups);
}

/// The share of the other holders of `beside` that have `lacking` too.
float EntryComparer::how_usual(Trait beside, Trait lacking, EntryId one, EntryId other) {
  constexpr std::size_t asked_holders = 8;
  float asked = 0;
  float having = 0;
  for_each_spaced(entries_.holders(beside, room_), asked_holders, [&](EntryId holder) {
    if (holder == one || holder == other) return;
    ++asked;
    having += graph::Run{.ends = entries_.ends(holder, lacking.group)}.has(lacking.end) ? 1 : 0;
  });
  return having / (asked + 1);
}

void EntryComparer::describe_gaps(const Subject& first, Compared& other) {
  constexpr std::size_t most_groups = 8;
  const std::array<const Subject*, 2> sides{&first, &other.subject};
  std::array<float, 2> filled{};
  std::array<std::vector<std::uint32_t>, 2> groups;
  for (std::size_t e = 0; e < ends_.size(); ++e) {
    if (!other.has_end[e]) continue;
    const Concept end = ends_[e];
    for (const int side : {0, 1}) {
      groups[side].clear();
      for_each_spaced(entries_.groups(sides[side]->entry, end, room_), most_groups,
                      [&](std::uint32_t group) {
                        if (sides[side]->has({group, end})) groups[side].push_back(group);
                      });
    }
    for (const int side : {0, 1}) {
      float fullest = 0;
      for (const std::uint32_t lacking : groups[1 - side]) {
        if (std::ranges::count(groups[side], lacking) > 0) continue;
        for (const std::uint32_t own : groups[side])
          fullest = std::max(
              fullest, how_usual({own, end}, {lacking, end}, first.entry, other.subject.entry));
      }
      filled[side] += fullest * fullest;
    }
  }
  other.features.gaps = {
      std::log1p(filled[0]), std::log1p(filled[1]),
      (filled[0] + filled[1]) / static_cast<float>(count_true(other.has_end) + 1)};
}

bool EntryComparer::is_beyond_chance(const Compared& other) const {
  const auto entries = static_cast<double>(entries_.count());
  double log_expected = std::log(entries * entries / 2);
  double shared = 0;
  for (std::size_t e = 0; e < ends_.size(); ++e) {
    if (!other.has_end[e]) continue;
    const double chance =
        std::min(1.0, other.degree * (1 + end_marks_[e].others) / entries_.all_traits());
    log_expected += std::log(chance * (static_cast<double>(ends_.size()) - shared) / (shared + 1));
    ++shared;
  }
  return log_expected < 0;
}

void EntryComparer::describe_rivals(Compared& other) const {
  constexpr std::size_t next_few = 5;
  std::vector<float> likenesses(next_few, 0.0F);
  float surprise = 0;
  float evenness = 0;
  float twins = 0;
  for (const Compared& rival : compared_) {
    if (&rival == &other || !rival.is_rival) continue;
    likenesses.push_back(rival.likeness);
    surprise = std::max(surprise, rival.features.ends.surprise);
    evenness = std::max(evenness, rival.features.traits.evenness);
    bool has_all = true;
    for (std::size_t e = 0; e < ends_.size() && has_all; ++e)
      has_all = rival.has_end[e] || !other.has_end[e];
    twins += has_all ? 1 : 0;
  }
  std::ranges::sort(likenesses, std::greater());
  const float mean =
      std::accumulate(likenesses.begin(), likenesses.begin() + next_few, 0.0F) / next_few;
  const auto lead_over = [&](float theirs) {
    constexpr float slight = 0.02F;
    return std::log((other.likeness + slight) / (theirs + slight));
  };
  other.features.rivals = {lead_over(likenesses.front()), lead_over(mean),
                           other.features.ends.surprise - surprise,
                           other.features.traits.evenness - evenness, std::log1p(twins)};
}

void EntryComparer::describe_names(const Subject& first, Compared& other) const {
  const bool is_twin = other.subject.division != nullptr;
  const EntryName second =
      is_twin || other.subject.name.exists() ? other.subject.name : whole(other.subject.entry).name;
  if (!first.name.exists() || !second.exists()) return;
  const Kinship kinship = kinship_of(first.name, second);
  const bool is_shorter = first.name.words.size() < second.words.size();
  const std::vector<std::string>& shorter = (is_shorter ? first.name : second).words;
  const std::vector<std::string>& longer = (is_shorter ? second : first.name).words;
  auto& names = other.features.names;
  names = {1, kinship == Kinship::respelt ? 1.0F : 0.0F,
           first.name.letters() == second.letters() ? 1.0F : 0.0F,
           kinship == Kinship::contained ? 1.0F : 0.0F};
  if (kinship == Kinship::respelt) return;
  Index rarest_added = entries_.count();
  for (const std::string& word : longer) {
    if (std::ranges::count(shorter, word) == 0) {
      rarest_added = std::min(rarest_added, names_.count_containing({&word, 1}));
      continue;
    }
    names.shared_of_shorter += 1 / static_cast<float>(shorter.size());
    names.shared_of_longer += 1 / static_cast<float>(longer.size());
  }
  if (kinship != Kinship::contained) return;
  // The index has the longer name, unless that was made up.
  const bool is_indexed = !is_twin || longer == whole(first.entry).name.words;
  const auto others = [&](Index count) {
    return std::log1p(static_cast<float>(std::max<Index>(0, count - (is_indexed ? 1 : 0))));
  };
  names.containing = others(names_.count_containing(shorter));
  names.added = others(rarest_added);
}

PairComparison EntryComparer::described(const Subject& first, Compared& other) {
  const auto first_degree = static_cast<float>(std::log1p(degree_));
  const auto second_degree = static_cast<float>(std::log1p(other.degree));
  const Index links =
      first.division != nullptr ? 0 : entries_.links(first.entry, other.subject.entry);
  other.features.counts = {first_degree, second_degree, std::abs(first_degree - second_degree),
                           std::log1p(static_cast<float>(links))};
  describe_groups(other);
  describe_gaps(first, other);
  describe_rivals(other);
  describe_names(first, other);
  return {other.subject.entry, other.features, is_beyond_chance(other)};
}

std::vector<std::size_t> EntryComparer::chosen(const Subject& first) const {
  std::vector<std::size_t> order(compared_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t c) {
    return std::pair(-compared_[c].promise(), mix(first.entry, compared_[c].subject.entry));
  });
  std::vector<std::size_t> kept;
  std::size_t by_structure = 0;
  std::size_t by_name = 0;
  for (const std::size_t c : order) {
    const Compared& other = compared_[c];
    const bool is_kin = kinship_of(first.name, other.subject.name) != Kinship::unlike;
    if (is_kin ? by_name == most_by_name
               : by_structure == most_by_structure || !other.is_rival ||
                     count_true(other.has_end) < fewest_shared_ends)
      continue;
    if (first.division == nullptr && (!entries_.is_compared(other.subject.entry) ||
                                      !entries_.may_be_one(first.entry, other.subject.entry)))
      continue;
    ++(is_kin ? by_name : by_structure);
    kept.push_back(c);
  }
  return kept;
}

std::vector<PairComparison> EntryComparer::candidates(const Subject& first) {
  if (!first.name.exists() && entries_.rough_degree(first.entry) < fewest_shared_ends) return {};
  survey(first, nullptr);
  std::vector<PairComparison> found;
  for (const std::size_t c : chosen(first)) {
    if (!first.name.exists() || !are_opposed(first.name, whole(compared_[c].subject.entry).name))
      found.push_back(described(first, compared_[c]));
  }
  return found;
}

std::optional<PairComparison> EntryComparer::with_other_side(const Subject& first,
                                                             const Subject& second) {
  survey(first, &second);
  if (traits_.empty() || compared_.front().degree == 0 || std::ranges::count(chosen(first), 0) == 0)
    return {};
  return described(first, compared_.front());
}

PairComparison EntryComparer::compare(const Subject& first, const Subject& second) {
  survey(first, &second);
  return described(first, compared_.front());
}

}  // namespace blendspace::curation
