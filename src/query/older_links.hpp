#pragma once

#include <vector>

#include "model/model.hpp"

namespace blendspace::query {

/// A model without `schema::non_matches` lists every pair of its bridges as a link, even one that
/// was marked as no match. The marks are not stored, but a pair without a positive weight carried
/// nothing positive across, and the bridge's cells show that.
class OlderLinks {
 public:
  explicit OlderLinks(const model::Model& model);

  /// `from` is of the bridge's first source. True also where the cells cannot tell.
  bool was_match(model::Item from, model::Item to) const;

 private:
  const model::Model& model_;
  /// For the normal layout: the rows with a positive cell in a source, and in a bridge.
  std::vector<bool> in_source_;
  std::vector<bool> in_bridge_;
};

}  // namespace blendspace::query
