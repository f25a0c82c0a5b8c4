#include "pipeline/given.hpp"

#include <algorithm>
#include <array>

#include "blend/steps.hpp"
#include "blend/stored.hpp"
#include "ingest/terms.hpp"
#include "model/schema.hpp"
#include "pipeline/pairs.hpp"
#include "pipeline/stored_text.hpp"

namespace blendspace::pipeline {
namespace {

using ingest::Records;
using model::Content;

/// A stored label has no tab, since those part the slots of a feature. A qualified one has.
constexpr char stored_tab = '\x1F';

/// What only a later update needs, beside `ingest::pair_tables`.
constexpr std::array<std::pair<const char*, StringPairs Records::*>, 3> update_tables{
    {{"/sought_concepts", &Records::sought_concepts},
     {"/found_concepts", &Records::found_concepts},
     {"/orphans", &Records::orphans}}};

}  // namespace

void append_prefixed(StringTable& to, const std::string& prefix, const StringTable& from) {
  std::string label = prefix;
  for (std::size_t i = 0; i < from.size(); ++i)
    to.push_back(label.erase(prefix.size()).append(from[i]));
}

void add_used_relations(const Records& records, std::vector<std::string>& relations) {
  if (records.content != Content::assertions) return;
  std::vector<bool> used(records.relations.size(), false);
  records.for_each([&](const Record& record) { used[record.relation] = true; });
  for (std::size_t r = 0; r < used.size(); ++r) {
    if (used[r]) relations.emplace_back(records.relations[r]);
  }
}

blend::LooseBlock loose_block(Records records, const std::string& prefix,
                              const std::vector<std::string>& relations, bool mirrored) {
  const bool has_relations = records.content == Content::assertions;
  blend::LooseBlock cells{.pieces = std::move(records.pieces),
                          .mirrored = mirrored && has_relations};
  if (prefix.empty()) {
    cells.labels = std::move(records.labels);
  } else {
    append_prefixed(cells.labels, prefix, records.labels);
  }
  if (!has_relations)
    cells.slots = {model::slot_of(records.content == Content::documents ? model::Kind::document
                                                                        : model::Kind::column)};
  for (std::size_t r = 0; r < records.relations.size(); ++r)
    cells.slots.push_back(blend::start_slot(relations, records.relations[r]));
  return cells;
}

Records records_in(parallel::Comm comm, const parallel::ArraySource& stored, std::size_t block,
                   const model::SourceSummary& summary, const std::string& prefix) {
  std::vector<std::string> relations;
  comm.agree([&] { relations = blend::load_relations(stored); });
  blend::LooseBlock cells = blend::load_block(comm, stored, block, relations);
  Records records{.content = summary.content,
                  .pieces = std::move(cells.pieces),
                  .account = summary.account,
                  .analysis = summary.analysis};
  for (std::size_t i = 0; i < cells.labels.size(); ++i)
    records.labels.push_back(
        cells.labels[i].substr(cells.labels[i].starts_with(prefix) ? prefix.size() : 0));
  for (std::size_t r = 0; r < relations.size() && summary.content == Content::assertions; ++r)
    records.relations.push_back(relations[r]);
  for (Buffer<Record>& piece : records.pieces) {
    // An assertion is whole in the first of its two cells.
    std::erase_if(piece, [](const Record& cell) {
      return model::is_feature(cell.relation) &&
             model::open_side(cell.relation) == model::Side::end;
    });
    for (Record& cell : piece)
      cell.relation = model::is_feature(cell.relation) ? model::relation_of(cell.relation) : 0;
  }
  return records;
}

GivenRecords::GivenRecords(parallel::Comm comm, std::size_t source, Records records,
                           const recipe::Reading& reading)
    : source_(source), keeps_text_(reading.keep_text) {
  for (const auto& [name, table] : ingest::pair_tables) tables_.*table = std::move(records.*table);
  for (const auto& [path, table] : update_tables) tables_.*table = std::move(records.*table);
  if (!keeps_text_) ingest::sort_words(tables_.texts.values);
  if (records.has_text()) return;

  std::ranges::replace(records.labels.bytes, '\t', stored_tab);
  std::vector<std::string> relations;
  add_used_relations(records, relations);
  relations = blend::unite_relations(comm, std::move(relations));
  std::vector<blend::LooseBlock> blocks;
  blocks.push_back(loose_block(std::move(records), "", relations, false));
  blocks[0].keeps_strongest = reading.repeats == recipe::Repeats::max;
  blend::Blend& cells = cells_.emplace(assemble(comm, std::move(relations), std::move(blocks)));
  normalize(cells, cells.blocks[0], recipe::Normalize::none);
}

void GivenRecords::take_found_concepts(std::vector<Records>& sources) {
  if (keeps_text_) return;
  tables_.sought_concepts = std::exchange(sources[source_].sought_concepts, {});
  tables_.found_concepts = std::exchange(sources[source_].found_concepts, {});
}

void GivenRecords::save(parallel::ArraySink& sink) const {
  parallel::GroupSink group(sink, model::schema::given(source_));
  group.write_once(model::schema::word_order_mark,
                   std::array{static_cast<std::uint8_t>(keeps_text_)});
  if (cells_) save_blend(group, *cells_, make_axes(*cells_, all_blocks(*cells_)), {});
  for (const auto& [name, table] : ingest::pair_tables) {
    if (!sink.comm().any((tables_.*table).size() > 0)) continue;
    if (table == &Records::originals) {
      save_kept_text(sink, source_, tables_.originals);
    } else {
      save_pairs(group, tables_.*table, fmt::format("/{}", name));
    }
  }
  for (const auto& [path, table] : update_tables) {
    if (sink.comm().any((tables_.*table).size() > 0)) save_pairs(group, tables_.*table, path);
  }
}

Records GivenRecords::load(parallel::Comm comm, const store::Reader& stored, std::size_t source,
                           const model::SourceSummary& summary) {
  const parallel::GroupSource group(stored, model::schema::given(source));
  Records records{
      .content = summary.content, .account = summary.account, .analysis = summary.analysis};
  if (!records.has_text()) records = records_in(comm, group, 0, summary, "");
  std::ranges::replace(records.labels.bytes, stored_tab, '\t');
  for (const auto& [name, table] : ingest::pair_tables)
    records.*table = table == &Records::originals
                         ? load_kept_text(comm, stored.file(), source)
                         : load_pairs(comm, group, fmt::format("/{}", name));
  for (const auto& [path, table] : update_tables) records.*table = load_pairs(comm, group, path);
  comm.agree([&] {
    // Sorting also marks each text as a bag, whether or not the file does.
    if (!has_word_order(stored.file(), source)) ingest::sort_words(records.texts.values);
  });
  return records;
}

}  // namespace blendspace::pipeline
