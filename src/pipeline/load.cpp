#include "core/error.hpp"
#include "ingest/ingest.hpp"
#include "pipeline/prepared.hpp"

namespace blendspace::pipeline {
namespace {

void append_prefixed(StringTable& to, const std::string& prefix, const StringTable& from) {
  std::string label = prefix;
  for (std::size_t i = 0; i < from.size(); ++i) {
    to.push_back(label.erase(prefix.size()).append(from[i]));
  }
}

matrix::LooseCells loose_cells(ingest::Records records, const std::string& prefix,
                               const std::vector<std::string>& relations) {
  matrix::LooseCells cells{.pieces = std::move(records.pieces),
                           .mirrored = records.content == model::Content::assertions};
  if (prefix.empty()) {
    cells.labels = std::move(records.labels);
  } else {
    append_prefixed(cells.labels, prefix, records.labels);
  }
  if (!cells.mirrored) {
    const bool documents = records.content == model::Content::documents;
    cells.slots.assign(std::max<std::size_t>(1, records.relations.size()),
                       model::slot_of(documents ? model::Kind::document : model::Kind::column));
    return cells;
  }
  for (std::size_t r = 0; r < records.relations.size(); ++r) {
    cells.slots.push_back(matrix::start_slot(relations, records.relations[r]));
  }
  return cells;
}

/// A link is a cell in the row of its first concept and the column of its second.
matrix::LooseBlock load_links(parallel::Comm comm, const recipe::Recipe& recipe,
                              const recipe::Bridge& bridge) {
  const auto reading = [&](const std::string& name) {
    return recipe.sources[recipe.source_index(name)].reading;
  };
  ingest::Records links =
      ingest::read_bridge(comm, bridge.path, reading(bridge.from), reading(bridge.to));
  matrix::LooseCells cells{.slots = {model::slot_of(model::Kind::concept_label)},
                           .pieces = std::move(links.pieces)};
  for (std::size_t i = 0; i < links.labels.size(); ++i) {
    cells.labels.push_back(fmt::format(
        "{}:{}", 2 * i < links.labels.size() ? bridge.from : bridge.to, links.labels[i]));
  }
  matrix::LooseBlock block{{.name = bridge.name(), .role = model::Role::bridge}};
  block.parts.push_back(std::move(cells));
  return block;
}

}  // namespace

Loaded load_sources(parallel::Comm comm, const recipe::Recipe& recipe,
                    std::vector<std::string> more_relations) {
  recipe::Recipe with_paths = recipe;
  std::erase_if(with_paths.sources,
                [](const recipe::Source& source) { return source.reading.paths.empty(); });
  std::vector<ingest::Records> read = ingest::read_sources(comm, with_paths);
  for (std::size_t s = 0; s < recipe.sources.size(); ++s) {
    if (recipe.sources[s].reading.paths.empty()) read.emplace(read.begin() + static_cast<Index>(s));
  }
  for (const ingest::Records& records : read) {
    if (records.content != model::Content::assertions) continue;
    std::vector<bool> used(records.relations.size(), false);
    for (const auto& piece : records.pieces) {
      for (const Record& record : piece) used[record.relation] = true;
    }
    for (std::size_t r = 0; r < used.size(); ++r) {
      if (used[r]) more_relations.emplace_back(records.relations[r]);
    }
  }
  Loaded loaded{.relations = matrix::unite_relations(comm, std::move(more_relations))};
  for (std::size_t s = 0; s < read.size(); ++s) {
    const std::string& name = recipe.sources[s].name;
    const bool apart = recipe.is_bridged(name);
    const std::string prefix = apart ? name + ":" : "";
    loaded.sources.push_back({.name = name,
                              .content = read[s].content,
                              .account = read[s].account,
                              .analysis = read[s].analysis,
                              .apart = apart});
    append_prefixed(loaded.aliases.keys, prefix, read[s].aliases.keys);
    append_prefixed(loaded.aliases.values, prefix, read[s].aliases.values);
    if (!recipe.ontology.empty() && (recipe.train.empty() || recipe.train == name)) {
      append_prefixed(loaded.categories.keys, prefix, read[s].categories.keys);
      loaded.categories.values.append(read[s].categories.values);
    }
    loaded.blocks.push_back(
        {.summary = {.name = name},
         .keeps_strongest = recipe.sources[s].reading.repeats == recipe::Repeats::max});
    if (recipe.sources[s].reading.paths.empty()) continue;
    loaded.blocks.back().parts.push_back(loose_cells(std::move(read[s]), prefix, loaded.relations));
  }
  for (const recipe::Bridge& bridge : recipe.bridges)
    loaded.blocks.push_back(load_links(comm, recipe, bridge));
  return loaded;
}

}  // namespace blendspace::pipeline
