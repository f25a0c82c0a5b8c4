#include "pipeline/update.hpp"

#include "core/error.hpp"
#include "core/log.hpp"
#include "labels/join.hpp"
#include "matrix/prune.hpp"
#include "matrix/stored.hpp"
#include "pipeline/balance.hpp"
#include "pipeline/build.hpp"
#include "pipeline/defaults.hpp"
#include "pipeline/update_recipe.hpp"
#include "store/reader.hpp"
#include "text/analyser.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace blendspace::pipeline {
namespace {

struct Stored {
  Stored(parallel::Comm comm, const std::string& path) {
    comm.agree([&] {
      reader = std::make_unique<store::Reader>(path);
      const model::File& file = reader->file();
      model::require_model(file);
      if (!file.has("/blocks/0/rows"))
        fail("{} is a slim copy without cells; update the full model", path);
      recipe = recipe::from_toml(file.text("/recipe"), path);
      description = model::description_from_json(file.text("/description"));
      relations = matrix::load_relations(*reader);
    });
  }

  std::unique_ptr<store::Reader> reader;
  recipe::Recipe recipe;
  model::Description description;
  std::vector<std::string> relations;
};

StringTable first_values(parallel::Comm comm, const StringPairs& pairs, const StringTable& asked) {
  return labels::join_by_key(comm, pairs, asked, [](std::string_view /*key*/, auto values) {
    return std::string(values.front());
  });
}

/// A stem's word is its commonest spelling, which the new text alone might choose otherwise.
void keep_old_terms(parallel::Comm comm, Loaded& loaded, const Aliases& old) {
  const StringTable old_labels = first_values(comm, old, loaded.aliases.keys);
  StringPairs renamed;
  Aliases fresh;
  for (std::size_t i = 0; i < old_labels.size(); ++i) {
    const std::string_view key = loaded.aliases.keys[i];
    if (old_labels[i].empty()) fresh.push_back(key, loaded.aliases.values[i]);
    if (!old_labels[i].empty() && key.find(text::stem_key("")) != std::string_view::npos)
      renamed.push_back(loaded.aliases.values[i], old_labels[i]);
  }
  loaded.aliases = std::move(fresh);
  loaded.aliases.append(old);
  for (std::size_t s = 0; s < loaded.sources.size(); ++s) {
    if (loaded.sources[s].analysis.stem.empty()) continue;
    matrix::LooseCells& cells = loaded.blocks[s].parts.front();
    const StringTable words = first_values(comm, renamed, cells.labels);
    cells.labels.append(words);
    for (Buffer<Record>& piece : cells.pieces) {
      for (Record& record : piece)
        record.start += words[record.start].empty() || record.weight == 0 ? 0 : words.size();
    }
  }
}

StringPairs column_names(const matrix::LooseCells& cells) {
  std::vector<bool> seen(cells.labels.size(), false);
  StringPairs names;
  for (const Buffer<Record>& piece : cells.pieces) {
    for (const Record& record : piece) {
      if (!seen[record.end]) names.push_back(cells.labels[record.end], cells.labels[record.end]);
      seen[record.end] = true;
    }
  }
  return names;
}

void refuse_known_documents(parallel::Comm comm, const matrix::LooseCells& old,
                            const matrix::LooseCells& added) {
  const StringTable known = first_values(comm, column_names(old), column_names(added).keys);
  comm.agree([&] {
    for (std::size_t i = 0; i < known.size(); ++i) {
      if (!known[i].empty())
        fail(
            "the model has a document '{}' already; give the new one another id, or --remove the "
            "old one first",
            known[i]);
    }
  });
}

void add_stored_cells(parallel::Comm comm, const Stored& stored, recipe::Recipe& recipe,
                      Loaded& loaded, const Change& change) {
  for (std::size_t s = 0; s < loaded.sources.size(); ++s) {
    model::SourceSummary& now = loaded.sources[s];
    if (!names_source(stored.recipe, now.name) || std::ranges::count(change.removed, now.name) > 0)
      continue;
    const std::size_t place = stored.recipe.source_index(now.name);
    const model::SourceSummary& before = stored.description.sources[place];
    std::vector<matrix::LooseCells>& parts = loaded.blocks[s].parts;
    if (!parts.empty() && now.content != before.content)
      fail(
          "the new files of source {} hold another kind of record than its old ones; give them "
          "another NAME, or set --format",
          now.name);
    parts.push_back(matrix::load_block(comm, *stored.reader, place, loaded.relations));
    if (parts.size() > 1 && now.content == model::Content::documents)
      refuse_known_documents(comm, parts[1], parts[0]);
    const model::ReadAccount added = now.account;
    now = before;
    now.account.shards.insert(now.account.shards.end(), added.shards.begin(), added.shards.end());
    for (auto count : {&model::ReadAccount::lines, &model::ReadAccount::used,
                       &model::ReadAccount::filtered, &model::ReadAccount::refused})
      now.account.*count += added.*count;
    const std::vector<std::string>& old_paths = stored.recipe.sources[place].reading.paths;
    std::vector<std::string>& paths = recipe.sources[s].reading.paths;
    paths.insert(paths.begin(), old_paths.begin(), old_paths.end());
  }
}

/// Appends a block of what is to go, read by the rules of its source. Returns how many records it
/// has.
Index add_removal(parallel::Comm comm, recipe::Recipe recipe, const std::string& argument,
                  Loaded& loaded) {
  const auto [name, path] = recipe::split_source_argument(argument);
  const std::size_t source = name.empty() ? 0 : recipe.source_index(name);
  for (recipe::Source& each : recipe.sources) each.reading.paths.clear();
  recipe.sources[source].reading.paths = {path};
  Loaded removal = load_sources(comm, recipe);
  matrix::LooseBlock& block = loaded.blocks.emplace_back(std::move(removal.blocks[source]));
  block.summary.name = name;
  for (model::Slot& slot : block.parts.front().slots) {
    if (!model::is_feature(slot)) continue;
    const std::size_t relation = model::relation_of(slot);
    const bool known = relation < removal.relations.size() &&
                       std::ranges::binary_search(loaded.relations, removal.relations[relation]);
    // No source's own block has neighbour columns, so an unknown relation matches nothing.
    slot = known ? matrix::start_slot(loaded.relations, removal.relations[relation])
                 : model::slot_of(model::Kind::neighbour);
  }
  return removal.sources[source].account.used;
}

/// Uses up the blend's last block. A document goes whole, whatever its text.
void remove_last_block(Prepared& prepared) {
  matrix::Blend& blend = prepared.blend;
  const matrix::Block removal = std::move(blend.blocks.back());
  blend.blocks.pop_back();
  Index removed = 0;
  for (std::size_t s = 0; s < prepared.description.sources.size(); ++s) {
    matrix::Block& block = blend.blocks[s];
    if (!removal.summary.name.empty() && removal.summary.name != block.summary.name) continue;
    matrix::Block kept{block.summary};
    Index records = 0;
    for (std::size_t j = 0; j < block.keys.size(); ++j) {
      const auto found = std::ranges::lower_bound(removal.keys, block.keys[j]);
      const bool is_hit = found != removal.keys.end() && *found == block.keys[j];
      const model::Slot slot = matrix::slot_in(block.keys[j]);
      const bool is_document = slot == model::slot_of(model::Kind::document);
      records += is_hit && is_document ? 1 : 0;
      if (is_hit && is_document) continue;
      const auto edge = [&](int end) {
        return removal.rows.begin() + removal.starts[found - removal.keys.begin() + end];
      };
      for (std::size_t i = block.starts[j]; i < block.starts[j + 1]; ++i) {
        if (is_hit && std::binary_search(edge(0), edge(1), block.rows[i])) {
          records +=
              !model::is_feature(slot) || model::open_side(slot) == model::Side::start ? 1 : 0;
          continue;
        }
        kept.rows.push_back(block.rows[i]);
        kept.values.push_back(block.values[i]);
      }
      if (is_document || kept.rows.size() > kept.starts.back()) kept.close_column(block.keys[j]);
    }
    block = std::move(kept);
    if (!blend.comm.any(!block.rows.empty()))
      fail("that would leave nothing of source {0}; use --remove {0}", block.summary.name);
    records = blend.comm.sum(records);
    prepared.description.sources[s].account.used -= records;
    removed += records;
  }
  if (removed == 0)
    fail("nothing that --remove names is in the model; check its spelling and --format");
  log::note(fmt::format("removed {} records", with_commas(removed)));
}

/// The stored cells are those that a build would read, but for what these options took or added.
void say_if_rebuild_is_due(Prepared& prepared, const Stored& stored, Index changed) {
  double records = 0;
  for (const model::SourceSummary& source : prepared.description.sources)
    records += static_cast<double>(source.account.used);
  const auto earlier = stored.description.figures.find("changed_share");
  const double share = static_cast<double>(changed) / std::max(1.0, records) +
                       (earlier != stored.description.figures.end() ? earlier->second : 0);
  prepared.description.figures["changed_share"] = share;
  const auto& sources = prepared.description.sources;
  const bool has_phrases =
      !prepared.blend.relations.empty() && std::ranges::any_of(sources, [](const auto& source) {
        return !source.analysis.stem.empty();
      });
  const bool is_lossy =
      has_phrases || std::ranges::any_of(prepared.recipe.sources, [](const recipe::Source& source) {
        return source.min_degree > 1 || source.max_share < 1 || !source.reading.names.empty() ||
               source.reading.words || source.reading.senses == recipe::Senses::spread;
      });
  constexpr double most_change = 0.1;
  const bool is_due = is_lossy && share > most_change;
  prepared.description.figures["rebuild_due"] = is_due ? 1 : 0;
  if (!is_due)
    return log::note(
        fmt::format("{:.1f}% of the records have changed since the last build; no rebuild is due",
                    100 * share));
  log::warn(prepared.description.notes.emplace_back(
      fmt::format("a rebuild is due: {:.0f}% of the records have changed, and pruning, names, "
                  "senses and phrases are not worked out anew for the old ones",
                  100 * share)));
}

}  // namespace

void update(parallel::Comm comm, const Change& change) {
  Phases phases(comm);
  const Stored stored(comm, change.model);
  recipe::Recipe recipe = changed_recipe(stored.recipe, change);
  check_output(comm, recipe);
  check_output(comm, recipe.output, {change.model});
  Loaded loaded = load_sources(comm, recipe, stored.relations);
  Index changed = 0;
  for (const model::SourceSummary& source : loaded.sources) changed += source.account.used;
  keep_old_terms(comm, loaded, load_aliases(comm, *stored.reader));
  if (!recipe.ontology.empty())
    loaded.categories.append(load_aliases(comm, *stored.reader, "/categories/training"));
  add_stored_cells(comm, stored, recipe, loaded, change);
  validate(recipe);
  const std::size_t blocks = loaded.blocks.size();
  for (const std::string& argument : change.removed) {
    changed += names_source(stored.recipe, argument)
                   ? stored.description.sources[stored.recipe.source_index(argument)].account.used
                   : add_removal(comm, recipe, argument, loaded);
  }
  phases.end("read");
  Prepared prepared = assemble_sources(comm, recipe, std::move(loaded), [&](Prepared& aligned) {
    while (aligned.blend.blocks.size() > blocks) remove_last_block(aligned);
  });
  derive_blocks(prepared);
  phases.end("assemble");
  balance_blocks(prepared);
  phases.end("balance");
  say_if_rebuild_is_due(prepared, stored, changed);
  parallel::Checkpoints none;
  if (methods::method_for(recipe.method).takes_counts) return finish(prepared, phases, {none});
  const Earlier earlier = load_earlier(prepared, change.model);
  constexpr Index few_records = 24;
  const bool is_raw = prepared.blend.blocks.size() == 1 &&
                      prepared.recipe.sources.front().normalize == recipe::Normalize::none;
  finish(prepared, phases,
         {.checkpoints = none,
          .earlier = &earlier,
          .warm = true,
          .changed_little = is_raw && changed <= few_records});
}

}  // namespace blendspace::pipeline
