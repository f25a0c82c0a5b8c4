#pragma once

#include <vector>

#include "model/model.hpp"

namespace blendspace::model::older {

/// Format 1 did not keep them.
[[noreturn]] void fail_without_links(const File& file);

/// A model without `schema::non_matches` lists every pair of its bridges as a link, even one that
/// was marked as no match. The marks are not stored, but a pair without a positive weight carried
/// nothing positive across, and the bridge's cells show that.
class ListedLinks {
 public:
  explicit ListedLinks(const StoredModel& model);

  /// `from` is of the bridge's first source. True also where the cells cannot tell.
  bool is_match(Item from, Item to) const;

 private:
  const StoredModel& model_;
  bool may_have_non_matches_;
  /// For the normal layout: the rows with a positive cell in a source, and in a bridge.
  std::vector<bool> in_source_;
  std::vector<bool> in_bridge_;
};

}  // namespace blendspace::model::older
