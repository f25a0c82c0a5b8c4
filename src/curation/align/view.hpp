#pragma once

#include <vector>

#include "curation/align/side.hpp"

namespace blendspace::curation {

/// What a model's shared space says of two concepts. Axes that were found with a link give it away,
/// so to be judged on held-out links a view is either indirect, or of a model that was factored
/// without them.
struct View {
  /// At length 1. An indirect view places a concept by its neighbours alone.
  query::Vector position(const Side& side, Index place) const;
  /// What `similar` adds to the cosines across a bridge, by right place. Nothing in an indirect
  /// view.
  std::vector<Scored> gains(const Side& left, Index place, const Side& right) const;

  const query::Session* session;
  bool is_direct;
};

}  // namespace blendspace::curation
