#include "model/older/graph.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <tuple>
#include <vector>

#include "core/sorted.hpp"
#include "model/layout.hpp"
#include "model/schema.hpp"

namespace blendspace::model::older {
namespace {

using Offsets = Mapped<std::uint64_t>;
using Step = std::uint32_t;
constexpr std::string_view index_graph = "/index/graph";
const std::string learned_graph = "/learned/graph";
constexpr Index derived_relations = 4;

/// The value that fills up a short path stays as it is.
Slot slot_of_step(std::uint64_t step) {
  return step == ~Step{0} ? ~Slot{0} : mirror(first_feature_slot + static_cast<Slot>(step));
}

/// The stored runs, in the order of their concepts and then of their slots.
std::vector<Index> runs_by_slot(const Offsets& first_runs, const Mapped<Step>& steps) {
  std::vector<Index> order(steps.size());
  for (std::size_t c = 0; c + 1 < first_runs.size(); ++c) {
    for (auto run = first_runs[c]; run < first_runs[c + 1]; ++run) {
      order[run] = static_cast<Index>(run);
      if (run > first_runs[c] && steps[run] / 2 == steps[run - 1] / 2)
        std::swap(order[run], order[run - 1]);
    }
  }
  return order;
}

template <class Row, class Number>
Buffer<Row> reordered(const Mapped<Row, Number>& rows, const Offsets& starts,
                      const std::vector<Index>& order) {
  Buffer<Row> all;
  all.reserve(rows.size());
  for (const Index run : order)
    all.insert(all.end(), rows.data() + starts[run], rows.data() + starts[run + 1]);
  return all;
}

Buffer<std::uint64_t> reordered(const Offsets& starts, const std::vector<Index>& order) {
  Buffer<std::uint64_t> all{0};
  for (const Index run : order) all.push_back(all.back() + starts[run + 1] - starts[run]);
  return all;
}

/// The learned graph had no weights. The index has them, and without one the strengths stand in.
Buffer<float> weights_of_edges(const Datasets& today) {
  struct IndexedEdge {
    std::pair<Slot, Index> key() const { return {slot, other}; }
    Slot slot;
    float weight;
    Index other;
  };
  Mapped<Index> starts;
  Mapped<IndexedEdge, std::uint64_t> indexed;
  if (const std::string index(index_graph); today.has(index)) {
    starts = {today, index + "/starts"};
    indexed = {today, index + "/edges"};
  }
  const Offsets first_runs(today, schema::graph::first_runs);
  const Offsets first_edges(today, schema::graph::first_edges);
  const Mapped<Slot> slots(today, schema::graph::slots);
  const Mapped<std::uint32_t> ends(today, schema::graph::ends);
  const Mapped<float> strengths(today, schema::graph::strengths);
  const Index stated = today.file().rows(std::string(schema::relations) + "/offsets") - 1;
  const auto denial_offset = static_cast<Slot>(2 * (stated + derived_relations));

  Buffer<float> weights(ends.size(), 0.0F);
  for (std::size_t c = 0; c + 1 < first_runs.size(); ++c) {
    const auto own = starts.size() == 0
                         ? std::span<const IndexedEdge>()
                         : std::span(indexed.data() + starts[c], indexed.data() + starts[c + 1]);
    for (auto run = first_runs[c]; run < first_runs[c + 1]; ++run) {
      const bool denies = slots[run] >= first_feature_slot + denial_offset;
      const Slot slot = slots[run] - (denies ? denial_offset : 0);
      for (auto e = first_edges[run]; e < first_edges[run + 1] && relation_of(slot) < stated; ++e) {
        const auto found = with_key(own, std::pair<Slot, Index>(slot, ends[e]), &IndexedEdge::key);
        const float weight = found.empty() ? strengths[e] : std::abs(found[0].weight);
        weights[e] = denies ? -weight : weight;
      }
    }
  }
  return weights;
}

void present_graph(const File& file, const std::vector<Index>& order, Datasets& today) {
  const auto whole = [&]<class Row>(const char* name, const char* path, Row /*type*/) {
    const Mapped<Row> rows(file, learned_graph + name);
    today.hold(path, Buffer<Row>(rows.begin(), rows.end()));
  };
  whole("/first_runs", schema::graph::first_runs, std::uint64_t{});
  whole("/degrees", schema::graph::degrees, std::uint32_t{});
  whole("/source_shares", schema::graph::source_shares, std::uint8_t{});

  const Offsets first_edges(file, learned_graph + "/first_edges");
  const auto of_edges = [&]<class Row>(const char* name, const char* path, Row /*type*/) {
    today.hold(path, reordered(Mapped<Row>(file, learned_graph + name), first_edges, order));
  };
  of_edges("/ends", schema::graph::ends, std::uint32_t{});
  of_edges("/strengths", schema::graph::strengths, float{});
  of_edges("/sources", schema::graph::sources, std::uint8_t{});
  today.hold(schema::graph::first_edges, reordered(first_edges, order));

  const Mapped<Step> steps(file, learned_graph + "/steps");
  Buffer<Slot> slots;
  for (const Index run : order) slots.push_back(slot_of_step(steps[run]));
  today.hold(schema::graph::slots, std::move(slots));
  today.hold(schema::graph::weights, weights_of_edges(today));
}

void present_path_rules(const File& file, Datasets& today) {
  using Body = std::array<Step, 5>;
  using Record = std::array<float, 6>;
  const Offsets starts(file, schema::learned::path_starts);
  const Mapped<Body, Step> old_bodies(file, schema::learned::path_bodies);
  const Mapped<Record, float> old_records(file, schema::learned::path_records);
  Buffer<Body> bodies;
  Buffer<Record> records;
  for (std::size_t relation = 0; relation + 1 < starts.size(); ++relation) {
    std::vector<std::pair<Body, Record>> rules;
    for (auto i = starts[relation]; i < starts[relation + 1]; ++i)
      std::ranges::transform(
          old_bodies[i], rules.emplace_back(Body(), old_records[i]).first.begin(), slot_of_step);
    std::ranges::sort(rules);
    for (const auto& [body, record] : rules) {
      bodies.push_back(body);
      records.push_back(record);
    }
  }
  today.hold(schema::learned::path_bodies, std::move(bodies));
  today.hold(schema::learned::path_records, std::move(records));
}

void present_constant_rules(const File& file, const std::vector<Index>& order, Datasets& today) {
  using Rule = std::array<std::uint32_t, 4>;
  const Offsets old_starts(file, schema::learned::constant_starts);
  Buffer<std::uint64_t> starts = reordered(old_starts, order);
  Buffer<Rule> rules = reordered(Mapped<Rule, std::uint32_t>(file, schema::learned::constant_rules),
                                 old_starts, order);
  for (Rule& rule : rules) rule[0] = slot_of_step(rule[0]);
  for (std::size_t run = 0; run < order.size(); ++run)
    std::sort(rules.data() + starts[run], rules.data() + starts[run + 1]);
  today.hold(schema::learned::constant_starts, std::move(starts));
  today.hold(schema::learned::constant_rules, std::move(rules));
}

void present_profiles(const File& file, Datasets& today) {
  struct Profile {
    std::array<std::uint64_t, 35> counts_and_concepts;
    std::array<std::array<std::uint64_t, 3>, 48> hints;
  };
  const Mapped<Profile, std::uint64_t> by_step(file, schema::learned::profiles);
  Buffer<Profile> by_slot(first_feature_slot + by_step.size(), Profile{});
  for (Step step = 0; step < by_step.size(); ++step) {
    Profile& profile = by_slot[slot_of_step(step)] = by_step[step];
    for (auto& hint : profile.hints) hint[0] = slot_of_step(hint[0]);
    std::ranges::sort(profile.hints);
  }
  today.hold(schema::learned::profiles, std::move(by_slot));
}

}  // namespace

Datasets with_graph_and_rules(const File& file) {
  Datasets today(file);
  if (!file.has(learned_graph)) return today;
  const std::vector<Index> order =
      runs_by_slot({file, learned_graph + "/first_runs"}, {file, learned_graph + "/steps"});
  present_graph(file, order, today);
  present_path_rules(file, today);
  present_constant_rules(file, order, today);
  present_profiles(file, today);
  return today;
}

bool is_superseded(std::string_view path) { return path.starts_with(index_graph); }

}  // namespace blendspace::model::older
