#include <algorithm>
#include <numeric>
#include <utility>

#include "core/strings.hpp"
#include "ingest/changes.hpp"
#include "ingest/ingest.hpp"
#include "ingest/names.hpp"
#include "methods/categories/categories.hpp"
#include "model/schema.hpp"
#include "pipeline/defaults.hpp"
#include "pipeline/identity.hpp"
#include "pipeline/prepared.hpp"

namespace blendspace::pipeline {
namespace {

using ingest::Records;

std::vector<GivenRecords> keep_given(parallel::Comm comm, const recipe::Recipe& recipe,
                                     const std::vector<Records>& sources) {
  std::vector<GivenRecords> kept;
  for (std::size_t s = 0; s < sources.size(); ++s) {
    const Records& records = sources[s];
    const recipe::Reading& reading = recipe.sources[s].reading;
    const bool differs = ingest::options_alter(recipe, s, records.content, records.has_text()) ||
                         comm.any(has_unsettled(records, reading) ||
                                  records.descriptions.size() + records.attributes.size() +
                                          records.same.size() + records.ids.size() >
                                      0);
    if (differs && !records.is_final) kept.emplace_back(comm, s, records, reading);
  }
  return kept;
}

/// Blanks their names, which spares a large source the renumbering of its records.
void forget_unused_relations(Records& records) {
  std::vector<std::string> used;
  add_used_relations(records, used);
  std::ranges::sort(used);
  const StringTable all = std::exchange(records.relations, {});
  for (std::size_t r = 0; r < all.size(); ++r)
    records.relations.push_back(std::binary_search(used.begin(), used.end(), all[r]) ? all[r] : "");
}

/// Only the ontology can tell a list of labels from one label with a comma in it.
StringTable split_lists(parallel::Comm comm, const model::CategoryTree& tree,
                        const StringTable& written) {
  StringTable lists;
  bool splits_at_commas = false;
  comm.agree([&] {
    for (std::size_t d = 0; d < written.size(); ++d) {
      std::vector<std::string> labels;
      for (const std::string& field : split(written[d], '\t'))
        std::ranges::copy(tree.labels_in(field), std::back_inserter(labels));
      lists.push_back(join(labels, "\t"));
      splits_at_commas |= written[d].starts_with(model::list_mark) &&
                          written[d].find(',') != std::string_view::npos;
    }
  });
  if (tree.size() == 0 && comm.any(splits_at_commas))
    log::warn(
        "some documents' labels have commas, and were taken as lists; if a comma is part of a "
        "label, list the labels in an --ontology");
  return lists;
}

}  // namespace

std::vector<Records> read_given(parallel::Comm comm, const recipe::Recipe& recipe,
                                store::CheckpointFolder* folder) {
  std::vector<std::size_t> all(recipe.sources.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<Records> given = ingest::read_sources(
      comm, recipe, all, folder, folder != nullptr ? reading_identity(comm, recipe) : "");
  check_source_options(recipe, all, given);
  return given;
}

Loaded load_sources(parallel::Comm comm, const recipe::Recipe& recipe, std::vector<Records> given,
                    bool for_updates) {
  Loaded loaded;
  for (Records& records : given) {
    // A label that only a bad line or a removed record had must have no say in what is derived.
    if (records.account.refused > 0 || !records.account.removals.empty()) drop_unused(records);
    forget_unused_relations(records);
    if (!recipe.takes_labels()) records.categories = {};
  }
  for (std::size_t s = 0; s < given.size(); ++s) forget_orphans(comm, recipe.sources[s], given[s]);
  if (for_updates) loaded.tables.given = keep_given(comm, recipe, given);
  ingest::derive(comm, recipe, given);
  for (GivenRecords& kept : loaded.tables.given) kept.take_found_concepts(given);

  std::vector<blend::LooseBlock> bridges = load_bridges(comm, recipe, given, loaded.tables);
  for (const Records& records : given) add_used_relations(records, loaded.relations);
  loaded.relations = blend::unite_relations(comm, std::move(loaded.relations));

  for (std::size_t s = 0; s < given.size(); ++s)
    loaded.sources.push_back({.name = recipe.sources[s].name,
                              .content = given[s].content,
                              .account = given[s].account,
                              .analysis = given[s].analysis,
                              .apart = recipe.is_bridged(recipe.sources[s].name)});
  std::vector<blend::LooseBlock> descriptions = load_details(comm, recipe, given, loaded);
  for (std::size_t s = 0; s < given.size(); ++s) {
    const std::string& name = recipe.sources[s].name;
    const std::string prefix = loaded.sources[s].prefix();
    append_prefixed(loaded.tables.aliases.keys, prefix, given[s].aliases.keys);
    append_prefixed(loaded.tables.aliases.values, prefix, given[s].aliases.values);
    for (std::size_t i = 0; i < given[s].ids.size(); ++i) {
      const std::string key(given[s].ids.keys[i]);
      const bool is_relation = key.starts_with(model::schema::relation_key(""));
      loaded.tables.ids.push_back(is_relation ? key : prefix + key, given[s].ids.values[i]);
    }
    loaded.tables.distinct.append(given[s].distinct);
    loaded.tables.phrases.append(given[s].phrases);
    if (recipe.train.empty() || recipe.train == name) {
      append_prefixed(loaded.tables.categories.keys, prefix, given[s].categories.keys);
      loaded.tables.categories.values.append(given[s].categories.values);
    }
    blend::LooseBlock& block = loaded.blocks.emplace_back(
        loose_block(std::move(given[s]), prefix, loaded.relations, true));
    block.summary.name = name;
    block.keeps_strongest = recipe.sources[s].reading.repeats == recipe::Repeats::max;
  }
  std::ranges::move(bridges, std::back_inserter(loaded.blocks));
  std::ranges::move(descriptions, std::back_inserter(loaded.blocks));
  loaded.tables.categories.values =
      split_lists(comm,
                  recipe.has_ontology_file() ? methods::read_ontology(comm, recipe.ontology)
                                             : model::CategoryTree(),
                  loaded.tables.categories.values);
  return loaded;
}

}  // namespace blendspace::pipeline
