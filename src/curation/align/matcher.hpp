#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "curation/align/names.hpp"
#include "curation/align/scout.hpp"
#include "curation/align/seeds.hpp"
#include "curation/align/view.hpp"

namespace blendspace::curation {

/// Finds matches in rounds. In each, what the neighbours of a left concept are believed to match
/// puts right concepts forward and gives the clues for them, and the chances that follow are the
/// next round's beliefs. Every member is collective.
class Matcher {
 public:
  /// It keeps `kept` suitors for each concept, or more.
  Matcher(parallel::Comm comm, const Side& left, const Side& right, const Seeds& seeds,
          bool uses_spelling, Index kept);

  /// Takes what this view says from now on. It must be called before the first round.
  void look(View view);
  /// With `fits`, the clues are weighed afresh, by how well they find the held-out links.
  void round(bool fits);
  /// The share of the held-out concepts with a free partner whose likeliest suitor is one.
  double held_out_hits() const;
  /// Leaves each concept one suitor at most, and if the links are one to one, no two the same.
  void pair_off();

  /// Likeliest first.
  const Suitors& suitors() const { return suitors_; }
  const std::vector<double>& weights() const { return weights_; }

 private:
  /// What does not change from round to round.
  struct Looks {
    std::size_t bytes() const { return position.size() * sizeof(float) + name.bytes(); }
    query::Vector position;
    Name name;
  };
  static constexpr std::size_t most_looks_bytes = 256 << 20;

  bool is_open(Index place) const {
    return seeds_.partners(place).empty() || seeds_.is_held_out(place);
  }
  Looks looks_of(const Side& side, Index place) const;
  std::vector<Beliefs> beliefs() const;
  std::vector<Scout::Matched> matched_on_the_right(std::span<const Beliefs> own) const;
  void renew_suitors(Index place, Scout& scout, const std::function<bool(Index)>& is_free);
  void fit();
  void reweigh_loneliness();
  std::vector<double> lone_odds() const;

  parallel::Comm comm_;
  const Side& left_;
  const Side& right_;
  const Seeds& seeds_;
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
  std::vector<double> weights_;
  /// How much likelier than a held-out concept any other is to have no partner, as odds.
  double loneliness_ = 1;
};

}  // namespace blendspace::curation
