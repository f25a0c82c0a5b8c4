#include "pipeline/factor_again.hpp"

#include <algorithm>
#include <memory>
#include <unordered_map>
#include <utility>

#include "blend/stored.hpp"
#include "core/log.hpp"
#include "model/schema.hpp"
#include "pipeline/build.hpp"
#include "store/reader.hpp"
#include "store/writer.hpp"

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

void drop_triples(const std::unordered_map<std::string, Concept>& concepts,
                  std::span<const Triple> triples, blend::LooseBlock& block) {
  std::vector<Concept> numbers;
  numbers.reserve(block.labels.size());
  for (std::size_t l = 0; l < block.labels.size(); ++l) {
    const auto found = concepts.find(std::string(block.labels[l]));
    numbers.push_back(found != concepts.end() ? found->second : no_concept);
  }
  for (Buffer<Record>& piece : block.pieces) {
    std::erase_if(piece, [&](const Record& cell) {
      const Concept row = numbers[cell.start];
      const Concept named = numbers[cell.end];
      const Slot slot = block.slots[cell.relation];
      return row != no_concept && named != no_concept && model::is_feature(slot) &&
             std::ranges::binary_search(triples, triple_of(named, slot, row));
    });
  }
}

/// A model's blend, with the links that `keeps` and the sources' cells as `edit` leaves them.
Prepared prepare_again(parallel::Comm comm, const std::string& model, const LinkFilter& keeps,
                       const std::function<void(blend::LooseBlock&)>& edit,
                       const std::string& output, std::optional<Index> axes = {}) {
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
  recipe.rank = std::min(recipe.rank, axes.value_or(recipe.rank));
  recipe.memory_per_rank = "";
  recipe.tolerance = std::max(recipe.tolerance, rough_tolerance);
  recipe.ontology = recipe::no_ontology;
  recipe.collective.validation = recipe.petsc = "";

  std::vector<blend::LooseBlock> blocks;
  for (std::size_t s = 0; s < recipe.sources.size(); ++s) {
    blocks.push_back(blend::load_block(comm, *stored, s, relations));
    blocks.back().summary = prepared.description.blocks[s];
    edit(blocks.back());
  }
  const StringPairs links = load_pairs(comm, *stored, model::schema::links);
  comm.agree([&] {
    for (const recipe::Bridge& bridge : recipe.bridges)
      blocks.push_back(kept_links(bridge, links, keeps));
  });
  for (std::size_t b = blocks.size(); b < prepared.description.blocks.size(); ++b) {
    if (prepared.description.blocks[b].role != model::BlockRole::descriptions) continue;
    blocks.push_back(blend::load_block(comm, *stored, b, relations));
    blocks.back().summary = prepared.description.blocks[b];
  }
  prepared.blend = assemble(comm, std::move(relations), std::move(blocks));
  derive_blocks(prepared);
  // A few links or cells fewer hardly change the balance.
  for (std::size_t b = 0; b < prepared.blend.blocks.size(); ++b)
    prepared.blend.blocks[b].summary.weight = prepared.description.blocks.at(b).weight;

  return prepared;
}

}  // namespace

void factor_with_fewer_links(parallel::Comm comm, const std::string& model, const LinkFilter& keeps,
                             const std::string& output) {
  const log::Silence silence;
  Prepared prepared = prepare_again(
      comm, model, keeps, [](blend::LooseBlock& /*block*/) {}, output);
  finish_trial(prepared);
}

void factor_without_triples(parallel::Comm comm, const model::StoredModel& model,
                            std::span<const Triple> triples, Index axes,
                            const std::string& output) {
  const log::Silence silence;
  std::unordered_map<std::string, Concept> concepts;
  comm.agree([&] {
    for (const Triple triple : triples) {
      for (const Concept end : {triple.start, triple.end})
        concepts.try_emplace(model.label(end), end);
    }
  });
  Prepared prepared = prepare_again(
      comm, model.file.path(),
      [](std::string_view /*first*/, std::string_view /*second*/) { return true; },
      [&](blend::LooseBlock& block) { drop_triples(concepts, triples, block); }, output, axes);
  prepared.recipe.iterations = {};

  store::Writer file(comm, output);
  parallel::Checkpoints none;
  methods::method_for(prepared.recipe.method)
      .run({.recipe = prepared.recipe,
            .blend = prepared.blend,
            .axes = prepared.axes,
            .model = file,
            .checkpoints = none,
            .description = prepared.description});
  file.commit();
}

}  // namespace blendspace::pipeline
