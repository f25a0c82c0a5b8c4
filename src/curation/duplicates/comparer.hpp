#pragma once

#include <array>
#include <bit>
#include <optional>
#include <vector>

#include "curation/duplicates/entry_names.hpp"
#include "graph/places.hpp"

namespace blendspace::curation {

/// How a made-up second entry for one thing divides its traits with the first.
struct Division {
  bool gives(int side, Trait trait) const {
    const double draw = Random(mix(mix(seed, is_by_end ? 0 : trait.group), trait.end)).uniform();
    return side == 0 ? draw < to_first + to_both : draw >= to_first;
  }
  double share_of(int side) const { return side == 0 ? to_first + to_both : 1 - to_first; }

  std::uint64_t seed;
  double to_first;
  double to_both;
  /// Whether all traits with one end go together.
  bool is_by_end;
};

/// An entry as it is, or with a `division` one side of it.
struct Subject {
  bool has(Trait trait) const { return division == nullptr || division->gives(side, trait); }

  EntryId entry;
  EntryName name;
  const Division* division = nullptr;
  int side = 0;
};

/// What speaks for and against a second entry's being the same as a first. The first one's *rivals*
/// are the others that are most like it. Things that are merely alike share what those have too,
/// while one thing's two entries share the odd traits as often as the usual ones. Counts are
/// logarithms.
struct PairFeatures {
  struct {
    float first_degree;
    float second_degree;
    float degree_gap;
    /// The assertions between them.
    float links;
  } counts;
  /// For traits, and for their ends whatever leads to them.
  struct Sharing {
    float count;
    float of_first;
    float of_second;
    float by_rarity;
    /// Of the rarest, and summed, how few others have it.
    float rarest;
    float exclusive;
    /// How unexpected the shared ones are among the rivals, in all and beside the unshared ones.
    float surprise;
    float oddness;
    /// How much better than the rivals' habits an even chance for each explains what is shared.
    float evenness;
  } traits, ends;
  struct {
    float shared_groups;
    /// Where both have a group and no end in common, how seldom the rivals have several ends there.
    float conflicts;
    /// How far the groups' sizes are from one proportion.
    float imbalance;
  } groups;
  /// At an end that both have, one may lack a trait that nearly always goes with its own, and the
  /// other have it. These are such traits that the first lacks and that the second does, and their
  /// share.
  struct {
    float of_first;
    float of_second;
    float share;
  } gaps;
  struct {
    /// Its lead over the best rival, and over the next few.
    float likeness_lead;
    float likeness_over_mean;
    float surprise_lead;
    float evenness_lead;
    /// The rivals that have all that the two share.
    float twins;
  } rivals;
  struct {
    float exist;
    float respelt;
    float same_letters;
    float contained;
    float shared_of_shorter;
    float shared_of_longer;
    /// The other names that contain the shorter one, and the rarest word that it lacks.
    float containing;
    float added;
  } names;
};
inline constexpr std::size_t pair_feature_count = sizeof(PairFeatures) / sizeof(float);

inline std::array<float, pair_feature_count> numbers_of(const PairFeatures& features) {
  return std::bit_cast<std::array<float, pair_feature_count>>(features);
}

struct PairComparison {
  Kinship kinship() const {
    return features.names.respelt != 0     ? Kinship::respelt
           : features.names.contained != 0 ? Kinship::contained
                                           : Kinship::unlike;
  }

  EntryId other;
  PairFeatures features;
  /// Whether a base with its ends shuffled would hardly have any pair that shares so much.
  bool is_beyond_chance;
};

/// Finds and describes an entry's likely duplicates, with bounded work. For one thread.
class EntryComparer {
 public:
  EntryComparer(const Entries& entries, const NameIndex& names)
      : entries_(entries), names_(names), sums_(entries.count()) {}

  Subject whole(EntryId entry) const { return {entry, EntryName(entries_.name(entry))}; }
  /// A few of those that share two ends with it, or whose names are kin to its own.
  std::vector<PairComparison> candidates(const Subject& first);
  /// With the other side of its division, unless that would be no candidate.
  std::optional<PairComparison> with_other_side(const Subject& first, const Subject& second);
  PairComparison compare(const Subject& first, const Subject& second);

 private:
  /// A trait or an end of the first entry.
  struct Mark {
    /// The entries that have it, but for the first; and the rivals among them.
    float others;
    float rivals = 0;
  };
  struct Compared {
    Subject subject;
    bool is_rival = false;
    double degree = 0;
    float likeness = 0;
    std::vector<bool> has_trait = {};
    std::vector<bool> has_end = {};
    /// How many ends it has in each of the first entry's groups.
    std::vector<float> sizes = {};
    PairFeatures features = {};

    float promise() const {
      return features.traits.surprise + features.ends.surprise + features.traits.evenness;
    }
  };

  /// `second` is compared in any case, and comes first.
  void survey(const Subject& first, const Subject* second);
  void take_traits(const Subject& first);
  std::vector<Scored> likest(const Subject& first, const Subject* twin);
  double degree_of(const Subject& subject) const;
  float size_in(const Subject& subject, std::uint32_t group, std::span<const Concept> ends) const;
  Index ways_to(const Subject& subject, Concept end);
  void look_at(Compared& other);
  PairFeatures::Sharing sharing(std::span<const Mark> marks, const std::vector<bool>& has,
                                const Compared& other) const;
  void describe_groups(Compared& other) const;
  void describe_gaps(const Subject& first, Compared& other);
  float how_usual(Trait beside, Trait lacking, EntryId one, EntryId other);
  bool is_beyond_chance(const Compared& other) const;
  void describe_rivals(Compared& other) const;
  void describe_names(const Subject& first, Compared& other) const;
  PairComparison described(const Subject& first, Compared& other);
  /// Positions in `compared_`.
  std::vector<std::size_t> chosen(const Subject& first) const;

  const Entries& entries_;
  const NameIndex& names_;
  graph::Sums sums_;
  std::vector<std::uint32_t> room_;

  /// Of the first entry.
  double degree_ = 0;
  std::vector<Trait> traits_;
  std::vector<Mark> trait_marks_;
  std::vector<Concept> ends_;
  std::vector<Mark> end_marks_;
  /// For each trait, the place of its end.
  std::vector<std::size_t> end_places_;
  /// Where each group starts among the traits, and its size.
  std::vector<std::size_t> group_starts_;
  std::vector<float> sizes_;
  std::vector<Compared> compared_;
  float rival_count_ = 0;
};

}  // namespace blendspace::curation
