#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "ingest/ingest.hpp"
#include "parallel/join.hpp"
#include "pipeline/prepared.hpp"

namespace blendspace::pipeline {
namespace {

blend::LooseBlock read_block(parallel::Comm comm, const recipe::Recipe& recipe,
                             const recipe::Bridge& bridge,
                             const std::vector<ingest::Records>& sources) {
  const auto side = [&](const std::string& name) {
    const std::size_t s = recipe.source_index(name);
    return ingest::BridgeSide{recipe.sources[s].reading, sources[s]};
  };
  ingest::Records links =
      ingest::read_bridge(comm, bridge.path, side(bridge.from), side(bridge.to));
  blend::LooseBlock cells{.summary = {.name = bridge.name(), .role = model::BlockRole::bridge},
                          .slots = {model::slot_of(model::Kind::concept_label)}};
  for (std::size_t i = 0; i < links.labels.size(); ++i)
    cells.labels.push_back(fmt::format(
        "{}:{}", 2 * i < links.labels.size() ? bridge.from : bridge.to, links.labels[i]));
  cells.pieces = std::move(links.pieces);
  return cells;
}

template <class Visit>
void for_each_pair(std::vector<blend::LooseBlock>& blocks, Visit visit) {
  for (blend::LooseBlock& block : blocks) {
    for (Buffer<Record>& piece : block.pieces) {
      for (Record& pair : piece) visit(block.labels[pair.start], block.labels[pair.end], pair);
    }
  }
}

/// Turns each link that is also stated as a non-match into one.
void overrule_links(parallel::Comm comm, std::vector<blend::LooseBlock>& blocks) {
  StringTable links;
  StringTable non_matches;
  for_each_pair(blocks, [&](std::string_view first, std::string_view second, const Record& pair) {
    // Two bridges may join the same sources, in either order.
    (pair.weight > 0 ? links : non_matches)
        .push_back(fmt::format("{}\t{}", std::min(first, second), std::max(first, second)));
  });
  if (!comm.any(!non_matches.empty())) return;
  const std::vector<bool> is_denied = parallel::are_among(comm, non_matches, links);
  auto next = is_denied.begin();
  std::vector<std::string> least;
  for_each_pair(blocks, [&](std::string_view first, std::string_view second, Record& pair) {
    if (pair.weight > 0) {
      if (!*next++) return;
      const std::string shown = fmt::format("'{}' and '{}'", first, second);
      if (least.empty() || shown < least.front()) least.assign(1, shown);
    }
    pair.weight = -1;
  });
  const Index overruled = comm.sum<Index>(std::ranges::count(is_denied, true));
  if (overruled == 0) return;
  log::warn(fmt::format(
      "{} marked as no match too, and so left out, such as that of {}; correct one of the marks",
      counted(overruled, "link is", "links are"), std::ranges::min(comm.all_gather(least))));
}

/// Adds the pairs whose sources have both labels, so that a removed concept leaves no name behind.
void keep_pairs(parallel::Comm comm, const recipe::Recipe& recipe,
                const std::vector<ingest::Records>& sources, std::vector<blend::LooseBlock>& blocks,
                SideTables& tables) {
  StringTable known;
  for (std::size_t s = 0; s < sources.size(); ++s) {
    const std::string& name = recipe.sources[s].name;
    if (recipe.is_bridged(name)) append_prefixed(known, name + ":", sources[s].labels);
  }
  StringTable named;
  for_each_pair(blocks,
                [&](std::string_view first, std::string_view second, const Record& /*pair*/) {
                  named.push_back(first);
                  named.push_back(second);
                });
  const std::vector<bool> is_known = parallel::are_among(comm, known, named);
  std::size_t next = 0;
  for_each_pair(blocks, [&](std::string_view first, std::string_view second, const Record& pair) {
    if (is_known[next] && is_known[next + 1])
      (pair.weight > 0 ? tables.links : tables.non_matches).push_back(first, second);
    next += 2;
  });
}

}  // namespace

std::vector<blend::LooseBlock> load_bridges(parallel::Comm comm, const recipe::Recipe& recipe,
                                            const std::vector<ingest::Records>& sources,
                                            SideTables& tables) {
  std::vector<blend::LooseBlock> blocks;
  blocks.reserve(recipe.bridges.size());
  for (const recipe::Bridge& bridge : recipe.bridges)
    blocks.push_back(read_block(comm, recipe, bridge, sources));
  if (blocks.empty()) return blocks;
  overrule_links(comm, blocks);
  keep_pairs(comm, recipe, sources, blocks, tables);
  return blocks;
}

}  // namespace blendspace::pipeline
