#pragma once

#include <string_view>
#include <vector>

#include "curation/align/side.hpp"

namespace blendspace::curation {

/// The links that an alignment starts from: those of the bridge, or else the labels that the two
/// sources share. Some can be *held out*, so that the alignment can be judged by finding them
/// again.
class Seeds {
 public:
  /// Collective.
  Seeds(parallel::Comm comm, const query::Session& session, const Side& left, const Side& right);

  /// The right places that a left one is linked to, ascending, whether or not it is held out.
  std::vector<Index> partners(Index left_place) const { return across(left_, right_, left_place); }
  bool is_held_out(Index left_place) const {
    return draw(left_place) < held_share_ && !partners(left_place).empty();
  }
  /// Whether the link between two labels, in either order, is among the held-out ones.
  bool is_held_out(std::string_view first, std::string_view second) const;
  /// Whether a right concept has a link that is not held out.
  bool is_linked(Index right_place) const;
  /// Whether a right concept may be matched. The partners of some held-out concepts may not, so
  /// that those show what a concept without a partner looks like.
  bool is_free(Index right_place) const;

  void hold_out();
  void restore() { held_share_ = 0; }

  /// The left concepts that have any.
  Index count = 0;
  bool are_one_to_one = true;
  bool are_shared_labels = false;

 private:
  std::vector<Index> across(const Side& from, const Side& to, Index place) const;
  double draw(Index left_place) const;

  const query::Session& session_;
  const Side& left_;
  const Side& right_;
  double held_share_ = 0;
};

}  // namespace blendspace::curation
