#include "curation/align/view.hpp"

#include <cmath>

#include "model/scaling.hpp"
#include "query/space/translation.hpp"

namespace blendspace::curation {

query::Vector View::position(const Side& side, Index place) const {
  const Item item = side.item(place);
  if (is_direct) return query::unit(session->space.vector(item));
  query::Vector sum(session->model.rank(), 0.0F);
  for (const query::Edge& edge : side.graph().edges(item)) {
    if (edge.weight > 0 && edge.other != item)
      query::add_scaled(
          1 / std::sqrt(static_cast<double>(side.graph().edge_count(edge.other)) + model::damping),
          session->model.factor(edge.other), sum);
  }
  return query::unit(sum);
}

std::vector<Scored> View::gains(const Side& left, Index place, const Side& right) const {
  std::vector<Scored> found;
  if (!is_direct) return found;
  for (const auto& [item, gain] : query::linked_neighbours(session->model, left.item(place))) {
    if (right.place_of(item) >= 0) found.push_back({right.place_of(item), gain});
  }
  return found;
}

}  // namespace blendspace::curation
