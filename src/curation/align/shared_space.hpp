#pragma once

#include <vector>

#include "curation/align/source.hpp"

namespace blendspace::curation {

/// What a model's shared space says of two concepts. Axes that were found with a link give it away,
/// even through the embeddings of its neighbours. So held-out links may be judged only in the space
/// of a model that was factored without them.
struct SharedSpace {
  /// At length 1.
  query::Vector embedding(const AlignedSource& source, Index place) const;
  /// What `similar` adds to the cosines across a bridge, by right place.
  std::vector<Scored> gains(const AlignedSource& left, Index place,
                            const AlignedSource& right) const;

  /// Without one, embeddings are empty and there are no gains.
  const query::Session* session = nullptr;
};

}  // namespace blendspace::curation
