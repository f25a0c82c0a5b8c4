#include "curation/align/seed_links.hpp"

#include <algorithm>
#include <array>

#include "core/random.hpp"

namespace blendspace::curation {

SeedLinks::SeedLinks(parallel::Comm comm, const query::Session& session, const AlignedSource& left,
                     const AlignedSource& right)
    : session_(session), left_(left), right_(right) {
  const std::vector<model::SourceSummary>& sources = session.model.description.sources;
  are_shared_labels = !sources[left.source].apart && !sources[right.source].apart;
  // Of the concepts without links, and of those with.
  std::array<Index, 2> indirect{};
  comm.agree([&] {
    for (Index place = left.owners.begin(); place < left.owners.end(); ++place) {
      const int linked = partners(place).empty() ? 0 : 1;
      count += linked;
      indirect[linked] += has_indirect_link(place) ? 1 : 0;
    }
    are_one_to_one = session.links.are_one_to_one(left.source, right.source);
  });
  count = comm.sum(count);
  comm.reduce_in_place(indirect);
  const auto share = [](Index part, Index whole) {
    return static_cast<double>(part) / static_cast<double>(std::max<Index>(1, whole));
  };
  if (indirect[1] > 0)
    indirect_kept_ = share(indirect[0], left.owners.total() - count) / share(indirect[1], count);
}

bool SeedLinks::has_indirect_link(Index left_place) const {
  for (const graph::Links::Link& first : session_.links.of(left_.item(left_place))) {
    for (const graph::Links::Link& second : session_.links.of(first.to)) {
      if (right_.place_of(second.to) >= 0) return true;
    }
  }
  return false;
}

std::vector<Index> SeedLinks::across(const AlignedSource& from, const AlignedSource& to,
                                     Index place) const {
  std::vector<Index> places{to.place_of(from.item(place))};
  for (const graph::Links::Link& link : session_.links.of(from.item(place)))
    places.push_back(to.place_of(link.to));
  std::erase(places, -1);
  return places;
}

double SeedLinks::draw(Index left_place, Purpose purpose) const {
  return Random(
             mix(mix(session_.model.recipe.seed, static_cast<std::uint64_t>(purpose)), left_place))
      .uniform();
}

SeedLinks SeedLinks::without_fold(Index fold, double share) const {
  SeedLinks fewer = *this;
  fewer.fold_begin_ = static_cast<double>(fold) * share;
  fewer.fold_end_ = static_cast<double>(fold + 1) * share;
  return fewer;
}

bool SeedLinks::is_in_fold(Index left_place) const {
  const double drawn = draw(left_place, Purpose::fold);
  return drawn >= fold_begin_ && drawn < fold_end_;
}

bool SeedLinks::may_use(std::string_view first, std::string_view second) const {
  const std::array items{session_.lexicon.exact(first), session_.lexicon.exact(second)};
  if (std::ranges::count(session_.links.of(items[0]), items[1], &graph::Links::Link::to) == 0)
    return false;
  const auto gives_away = [&](Item from, Item to) {
    const Index place = left_.place_of(from);
    return place >= 0 && is_held_out(place) &&
           (right_.place_of(to) >= 0 || draw(place, Purpose::indirect) >= indirect_kept_);
  };
  return !gives_away(items[0], items[1]) && !gives_away(items[1], items[0]);
}

bool SeedLinks::is_linked(Index right_place) const {
  return std::ranges::any_of(across(right_, left_, right_place),
                             [&](Index place) { return !is_in_fold(place); });
}

bool SeedLinks::is_free(Index right_place) const {
  return std::ranges::none_of(across(right_, left_, right_place), [&](Index place) {
    return is_in_fold(place) ? draw(place, Purpose::hiding) < hidden_share : are_one_to_one;
  });
}

}  // namespace blendspace::curation
