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

Rules::Rules(const model::Datasets& stored, const graph::Graph* extended)
    : path_starts_(stored, schema::path_starts, unread),
      bodies_(stored, schema::path_bodies, unread),
      records_(stored, schema::path_records, unread),
      constant_starts_(stored, schema::constant_starts, unread),
      constants_(stored, schema::constant_rules, unread),
      profiles_(stored, schema::profiles),
      extended_(extended),
      mined_constants_(extended != nullptr ? extended->extension()->stored_runs.size() : 0),
      mined_analogues_(extended != nullptr ? extended->extension()->touched.size() : 0) {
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

std::span<const ConstantRule> Rules::extended_constants(const graph::Run& run) const {
  const graph::Extension& extension = *extended_->extension();
  const Index own = run.number - extended_->stored_runs();
  const auto& first_runs = extension.arrays.first_runs;
  const auto place = std::ranges::upper_bound(first_runs, own) - first_runs.begin() - 1;
  if (!extension.is_reshaped[place])
    return part(constants_, constant_starts_, extension.stored_runs[own]);
  return mined_constants_[own].get([&] {
    return miners_.with([&] { return ConstantMiner(*extended_, narrowest_mined_run); },
                        [&](ConstantMiner& miner) {
                          const auto rules = miner.mine(extension.touched[place], run);
                          return std::vector(rules.begin(), rules.end());
                        });
  });
}

Analogues Rules::extended_analogues(Concept concept_id) const {
  const auto& [concepts, likenesses] =
      mined_analogues_[extended_->extension()->place_of(concept_id)].get([&] {
        std::pair<std::vector<Concept>, std::vector<float>> found;
        for (const auto& [analogue, likeness] : finders_.with(
                 [&] { return LikenessFinder(*extended_); },
                 [&](LikenessFinder& finder) { return finder.analogues_of(concept_id); })) {
          found.first.push_back(static_cast<Concept>(analogue));
          found.second.push_back(static_cast<float>(likeness));
        }
        return found;
      });
  return {concepts, likenesses};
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
