#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "curation/align/assignment.hpp"
#include "curation/align/names.hpp"
#include "curation/align/neighbourhoods.hpp"
#include "curation/align/seed_links.hpp"
#include "curation/align/shared_space.hpp"

namespace blendspace::curation {

/// What turns the clues of one round into chances.
struct Weighing {
  std::vector<double> weights;
  /// How much likelier than a held-out concept any other is to have no partner, as odds.
  double loneliness = 1;

  bool operator==(const Weighing&) const = default;
};
/// Where a fit starts, and all that there is without links to fit on.
Weighing usual_weighing();

/// Finds matches in rounds. In each, what the neighbours of a left concept are believed to match
/// puts right concepts forward and gives the clues for them, and the chances that follow are the
/// next round's beliefs. Every member is collective.
class Matcher {
 public:
  struct Options {
    bool uses_spelling;
    /// It keeps so many suitors for each concept, or more.
    Index kept;
  };
  Matcher(parallel::Comm comm, const Side& left, const Side& right, const Seeds& seeds,
          const Options& options);

  /// Takes what this view says from now on. Until then, the shared space has no say.
  void look(View view);
  /// Renews the suitors, with their clues and freedoms.
  void begin_round(const Weighing& weighing);
  /// Weighs those clues again if `weighing` is another, and sorts the suitors.
  void end_round(const Weighing& weighing);
  /// Leaves each concept one suitor at most, and if the links are one to one, no two the same.
  void pair_off();

  /// Likeliest first.
  const Suitors& suitors() const { return suitors_; }
  const Seeds& seeds() const { return seeds_; }
  const std::vector<std::vector<Scored>>& by_name() const { return by_name_; }

 private:
  /// What does not change from round to round.
  struct Looks {
    std::size_t bytes() const { return position.size() * sizeof(float) + name.bytes(); }
    query::Vector position;
    Name name;
  };
  static constexpr std::size_t most_looks_bytes = 256 << 20;

  Looks looks_of(const Side& side, Index place) const;
  std::vector<Beliefs> beliefs() const;
  std::vector<Scout::Matched> matched_on_the_right(std::span<const Beliefs> own) const;
  void renew_suitors(Index place, Scout& scout, const std::function<bool(Index)>& is_free);
  void settle(const Weighing& weighing);

  parallel::Comm comm_;
  const Side& left_;
  const Side& right_;
  Seeds seeds_;
  bool uses_spelling_;
  Index kept_;
  /// For each owned left concept, the right ones that are nearest by position, and by name.
  std::vector<std::vector<Scored>> by_position_;
  std::vector<std::vector<Scored>> by_name_;
  View view_{};
  std::unique_ptr<Cache<Index, Looks>> right_looks_;
  /// Whether the suitors' clues are those of another view.
  bool are_looks_stale_ = false;
  Suitors suitors_;
  /// Both are those of the round that has begun.
  std::optional<Rivalry> rivalry_;
  Weighing settled_by_;
};

}  // namespace blendspace::curation
