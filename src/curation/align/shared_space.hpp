#pragma once

#include <vector>

#include "curation/align/source.hpp"

namespace blendspace::curation {

/// What a model's shared space says of two concepts. Axes that were found with a link give it away,
/// even through the positions of its neighbours. So held-out links may be judged only in the view
/// of a model that was factored without them.
struct View {
  /// At length 1.
  query::Vector position(const Side& side, Index place) const;
  /// What `similar` adds to the cosines across a bridge, by right place.
  std::vector<Scored> gains(const Side& left, Index place, const Side& right) const;

  /// Without one, positions are empty and there are no gains.
  const query::Session* session = nullptr;
};

}  // namespace blendspace::curation
