#include "predict/rules.hpp"

#include "core/best.hpp"
#include "model/schema.hpp"

namespace blendspace::predict {

namespace schema = model::schema::learned;

namespace {

constexpr model::Checking unread = model::Checking::by_the_reader;

}  // namespace

const PathRecord* PathRules::find(const Body& body) const {
  const auto found = std::ranges::lower_bound(bodies, body);
  return found != bodies.end() && *found == body ? &records[found - bodies.begin()] : nullptr;
}

Rules::Rules(const model::Datasets& stored)
    : path_starts_(stored, schema::path_starts, unread),
      bodies_(stored, schema::path_bodies, unread),
      records_(stored, schema::path_records, unread),
      constant_starts_(stored, schema::constant_starts, unread),
      constants_(stored, schema::constant_rules, unread),
      profiles_(stored, schema::profiles) {
  for (Slot slot = 0; slot < profiles_.size(); ++slot) {
    if (profiles_[slot].opposes != 0) oppositions_.push_back(slot);
  }
  if (!stored.has(schema::analogues)) return;
  analogue_starts_ = {stored, schema::analogue_starts, unread};
  analogues_ = {stored, schema::analogues, unread};
  likenesses_ = {stored, schema::likenesses, unread};
}

Rules::Rules(const graph::Graph& graph, const graph::Features& features)
    : graph_(&graph),
      features_(&features),
      mined_paths_(model::slot_count(graph.codes.stated)),
      mined_profiles_(mined_paths_.size()) {}

const MinedPaths& Rules::paths_on_demand(Slot slot) const {
  return mined_paths_.at(slot).get(
      [&] { return mine_on_demand(*graph_, slot, features_->of(slot)); });
}

const Profile& Rules::profile_on_demand(Slot slot) const {
  return mined_profiles_.at(slot).get([&] {
    Profile made{.holders = features_->of(slot).size()};
    Best busiest(std::ssize(made.busiest));
    for (const model::Feature& feature : features_->of(slot)) {
      made.edges += feature.cells;
      busiest.offer(feature.named, feature.cells);
    }
    made.busiest.fill(no_concept);
    std::ranges::transform(busiest.take(), made.busiest.begin(), &Scored::item);
    made.hints.fill({no_slot, 0, 0});
    return made;
  });
}

PathRules Rules::paths(Slot slot) const {
  if (!are_stored()) return {paths_on_demand(slot).bodies, paths_on_demand(slot).records};
  return {part(bodies_, path_starts_, relation_of(slot)),
          part(records_, path_starts_, relation_of(slot))};
}

double Rules::holders_per_trial(Slot slot) const {
  const Index tried = are_stored() ? holders_tried(static_cast<Relation>(path_starts_.size() - 1))
                                   : paths_on_demand(slot).holders_tried;
  return std::max(1.0, static_cast<double>(profile(slot).holders) / static_cast<double>(tried));
}

}  // namespace blendspace::predict
