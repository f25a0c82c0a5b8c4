#include "curation/align/shared_space.hpp"

#include "query/space/translation.hpp"

namespace blendspace::curation {

query::Vector SharedSpace::embedding(const AlignedSource& source, Index place) const {
  if (session == nullptr) return {};
  return query::unit(session->space.vector(source.item(place)));
}

std::vector<Scored> SharedSpace::gains(const AlignedSource& left, Index place,
                                       const AlignedSource& right) const {
  std::vector<Scored> found;
  if (session == nullptr) return found;
  for (const auto& [item, gain] : query::linked_neighbours(session->model, left.item(place))) {
    if (right.place_of(item) >= 0) found.push_back({right.place_of(item), gain});
  }
  return found;
}

}  // namespace blendspace::curation
