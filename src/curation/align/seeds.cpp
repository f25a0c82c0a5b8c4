#include "curation/align/seeds.hpp"

#include <algorithm>
#include <array>

#include "core/random.hpp"

namespace blendspace::curation {
namespace {

/// More would weaken the alignment that they are to judge, and take longer to fit on.
constexpr double usual_held_share = 0.25;
constexpr double most_held_out = 2000;
/// Of those, the share whose partners are hidden.
constexpr double hidden_share = 0.2;

}  // namespace

Seeds::Seeds(parallel::Comm comm, const query::Session& session, const Side& left,
             const Side& right)
    : session_(session), left_(left), right_(right) {
  const std::vector<model::SourceSummary>& sources = session.model.description.sources;
  are_shared_labels = !sources[left.source].apart && !sources[right.source].apart;
  comm.agree([&] {
    for (Index place = left.owners.begin(); place < left.owners.end(); ++place)
      count += partners(place).empty() ? 0 : 1;
    are_one_to_one = session.links.are_one_to_one(left.source, right.source);
  });
  count = comm.sum(count);
}

std::vector<Index> Seeds::across(const Side& from, const Side& to, Index place) const {
  std::vector<Index> places{to.place_of(from.item(place))};
  for (const query::Links::Link& link : session_.links.of(from.item(place)))
    places.push_back(to.place_of(link.to));
  std::erase(places, -1);
  return places;
}

double Seeds::draw(Index left_place) const {
  return Random(mix(session_.model.recipe.seed, left_place)).uniform();
}

void Seeds::hold_out() {
  held_share_ = std::min(usual_held_share, most_held_out / static_cast<double>(count));
}

bool Seeds::is_held_out(std::string_view first, std::string_view second) const {
  const std::array items{session_.lexicon.exact(first), session_.lexicon.exact(second)};
  const auto leads_from = [&](Item from, Item to) {
    return left_.place_of(from) >= 0 && right_.place_of(to) >= 0 &&
           is_held_out(left_.place_of(from));
  };
  return leads_from(items[0], items[1]) || leads_from(items[1], items[0]);
}

bool Seeds::is_linked(Index right_place) const {
  return std::ranges::any_of(across(right_, left_, right_place),
                             [&](Index place) { return draw(place) >= held_share_; });
}

bool Seeds::is_free(Index right_place) const {
  return std::ranges::none_of(across(right_, left_, right_place), [&](Index place) {
    return draw(place) < hidden_share * held_share_ ||
           (are_one_to_one && draw(place) >= held_share_);
  });
}

}  // namespace blendspace::curation
