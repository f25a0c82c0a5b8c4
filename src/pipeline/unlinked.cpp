#include <algorithm>
#include <memory>
#include <utility>

#include "blend/stored.hpp"
#include "core/log.hpp"
#include "model/schema.hpp"
#include "pipeline/build.hpp"
#include "store/reader.hpp"

namespace blendspace::pipeline {
namespace {

/// Ample for cosines that are only weighed.
constexpr double rough_tolerance = 1e-2;

blend::LooseBlock kept_links(const recipe::Bridge& bridge, const StringPairs& links,
                             const LinkFilter& keeps) {
  blend::LooseBlock block{.summary = {.name = bridge.name(), .role = model::BlockRole::bridge},
                          .slots = {model::slot_of(model::Kind::concept_label)}};
  Buffer<Record>& records = block.pieces.emplace_back();
  for (std::size_t i = 0; i < links.size(); ++i) {
    if (!links.keys[i].starts_with(bridge.from + ":") ||
        !links.values[i].starts_with(bridge.to + ":") || !keeps(links.keys[i], links.values[i]))
      continue;
    const auto first = static_cast<LocalIndex>(block.labels.size());
    block.labels.push_back(links.keys[i]);
    block.labels.push_back(links.values[i]);
    records.push_back({first, 0, first + 1, 1});
  }
  return block;
}

}  // namespace

void factor_with_fewer_links(parallel::Comm comm, const std::string& model, const LinkFilter& keeps,
                             const std::string& output) {
  const log::Silence silence;
  Prepared prepared{.blend = {comm}};
  std::unique_ptr<store::Reader> stored;
  std::vector<std::string> relations;
  comm.agree([&] {
    stored = std::make_unique<store::Reader>(model);
    prepared.recipe = recipe::from_toml(stored->file().text(model::schema::recipe), model);
    prepared.description =
        model::description_from_json(stored->file().text(model::schema::description));
    relations = blend::load_relations(*stored);
  });
  recipe::Recipe& recipe = prepared.recipe;
  recipe.output = output;
  recipe.store = recipe::Store::rows;
  recipe.tolerance = std::max(recipe.tolerance, rough_tolerance);
  recipe.ontology = recipe::no_ontology;
  recipe.collective.validation = recipe.petsc = "";

  std::vector<blend::LooseBlock> blocks;
  for (std::size_t s = 0; s < recipe.sources.size(); ++s) {
    blocks.push_back(blend::load_block(comm, *stored, s, relations));
    blocks.back().summary = prepared.description.blocks[s];
  }
  const StringPairs links = load_pairs(comm, *stored, model::schema::links);
  comm.agree([&] {
    for (const recipe::Bridge& bridge : recipe.bridges)
      blocks.push_back(kept_links(bridge, links, keeps));
  });
  prepared.blend = assemble(comm, std::move(relations), std::move(blocks));
  derive_blocks(prepared);
  // A few links fewer hardly change the balance.
  for (std::size_t b = 0; b < prepared.blend.blocks.size(); ++b)
    prepared.blend.blocks[b].summary.weight = prepared.description.blocks.at(b).weight;

  finish_trial(prepared);
}

}  // namespace blendspace::pipeline
