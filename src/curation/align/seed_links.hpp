#pragma once

#include <string_view>
#include <vector>

#include "curation/align/source.hpp"

namespace blendspace::curation {

/// The seed links, which an alignment starts from: those of the bridge, or else the labels that the
/// two sources share. Some can be *held out*, so that the alignment can be judged by finding them
/// again.
class SeedLinks {
 public:
  /// Collective.
  SeedLinks(parallel::Comm comm, const query::Session& session, const AlignedSource& left,
            const AlignedSource& right);

  /// The same with the `fold`th stretch of links held out, where each is this share of them.
  SeedLinks without_fold(Index fold, double share) const;

  /// The right places that a left one is linked to, ascending, whether or not it is held out.
  std::vector<Index> partners(Index left_place) const { return across(left_, right_, left_place); }
  bool is_held_out(Index left_place) const {
    return is_in_fold(left_place) && !partners(left_place).empty();
  }
  /// Whether a left concept is to be matched.
  bool is_open(Index left_place) const {
    return is_in_fold(left_place) || partners(left_place).empty();
  }
  /// Whether a bridge says that the two are not the same.
  bool is_non_match(Index left_place, Index right_place) const {
    return session_.links.is_non_match(left_.item(left_place), right_.item(right_place));
  }
  /// Whether two labels have a link, of any bridge, that gives no held-out one away.
  bool may_use(std::string_view first, std::string_view second) const;
  /// Whether a right concept has a link that is not held out.
  bool is_linked(Index right_place) const;
  /// Whether a right concept may be matched. The partners of some held-out concepts may not, so
  /// that those show what a concept without a partner looks like.
  bool is_free(Index right_place) const;

  /// Of the held-out concepts, the share whose partners are hidden so.
  static constexpr double hidden_share = 0.2;

  /// The left concepts that have any.
  Index count = 0;
  bool are_one_to_one = true;
  bool are_shared_labels = false;

 private:
  std::vector<Index> across(const AlignedSource& from, const AlignedSource& to, Index place) const;
  /// A left concept has a number from 0 to 1 for each purpose.
  enum class Purpose { fold, hiding, indirect };
  double draw(Index left_place, Purpose purpose) const;
  bool is_in_fold(Index left_place) const;
  /// Whether it is linked to the right source by way of a third.
  bool has_indirect_link(Index left_place) const;

  const query::Session& session_;
  const AlignedSource& left_;
  const AlignedSource& right_;
  double fold_begin_ = 0;
  double fold_end_ = 0;
  /// The share of held-out concepts that keep their links to third sources, so that as many of them
  /// have an indirect link as of the concepts without a link.
  double indirect_kept_ = 1;
};

}  // namespace blendspace::curation
