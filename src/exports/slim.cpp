#include <algorithm>
#include <bit>
#include <filesystem>
#include <limits>

#include "core/string_table.hpp"
#include "exports/exports.hpp"
#include "model/older/gaps.hpp"
#include "query/space/space.hpp"

namespace blendspace::exports {
namespace {

namespace schema = model::schema;

/// Copies the datasets at or below `group`, if there are any.
void copy(const model::StoredModel& from, const std::string& group, model::SerialWriter& to) {
  if (!from.file.has(group)) return;
  for (const model::Dataset* dataset : from.file.list(group)) {
    // Without the cells, only zeros can say that a document is empty.
    const bool places_columns =
        dataset->path == schema::column_factors || dataset->path == schema::column_norms;
    // Whoever maps the row factors can count on float32.
    const Element element =
        dataset->path == schema::row_factors ? Element::float32 : dataset->element;
    auto& rows = to.create(dataset->path, element, dataset->rows,
                           dataset->is_flat ? model::flat : dataset->width);
    Buffer<char> piece(dataset->piece_rows * dataset->row_bytes());
    for (Index first = 0; first < dataset->rows; first += dataset->piece_rows) {
      const Index count = std::min(dataset->piece_rows, dataset->rows - first);
      dataset->read(element, first, count, piece.data());
      for (Index i = 0; i < count && places_columns; ++i) {
        if (query::is_empty_document(from, from.column_item(first + i)))
          std::fill_n(&piece[i * dataset->row_bytes()], dataset->row_bytes(), 0);
      }
      rows.append(piece.data(), count);
    }
  }
}

void write_text(const std::string& path, std::string_view text, model::SerialWriter& to) {
  to.create(path, Element::uint8, std::ssize(text)).append(text.data(), std::ssize(text));
}

/// Copies the pairs of a table that are `wanted`, if the model has that table.
template <class Wanted>
void copy_pairs(const model::File& from, const std::string& group, model::SerialWriter& to,
                Wanted wanted) {
  if (!from.has(group)) return;
  const schema::Pairs paths(group);
  const model::Strings keys(from, paths.keys);
  const model::Strings labels(from, paths.labels);
  StringPairs kept;
  for (Index i = 0; i < keys.size(); ++i) {
    if (wanted(keys[i], labels[i])) kept.push_back(keys[i], labels[i]);
  }
  for (const auto& [path, table] :
       {std::pair(paths.keys, &kept.keys), std::pair(paths.labels, &kept.values)}) {
    write_text(path + "/bytes", {table->bytes.data(), table->bytes.size()}, to);
    to.create(path + "/offsets", Element::uint64, std::ssize(table->offsets))
        .append(table->offsets.data(), std::ssize(table->offsets));
  }
}

/// Those of concepts that were pruned are of no use, and would give their names away.
void copy_aliases_and_links(const query::Session& session, model::SerialWriter& slim) {
  const auto has = [&](std::string_view label) {
    return session.lexicon.exact(label) != model::no_item;
  };
  copy_pairs(session.model.file, schema::aliases, slim,
             [&](std::string_view /*key*/, std::string_view label) { return has(label); });
  copy_pairs(session.model.file, schema::ids, slim,
             [&](std::string_view label, std::string_view /*id*/) { return has(label); });
  for (const char* pairs : {schema::links, schema::non_matches})
    copy_pairs(session.model.file, pairs, slim,
               [&](std::string_view from, std::string_view to) { return has(from) && has(to); });
}

/// So that `similar` answers as it does from the full model.
void write_neighbourhoods(const query::Neighbourhoods& neighbourhoods, Index rows,
                          model::SerialWriter& slim) {
  auto& starts = slim.create(schema::first_neighbours, Element::int64, rows + 1);
  Index cells = 0;
  starts.append(&cells, 1);
  for (Index row = 0; row < rows; ++row)
    starts.append(&(cells += std::ssize(neighbourhoods.of(row))), 1);

  // On a little-endian machine, a small number's first bytes are all of it.
  static_assert(std::endian::native == std::endian::little);
  auto& others = slim.create(
      schema::neighbour_rows,
      rows <= std::numeric_limits<std::uint32_t>::max() ? Element::uint32 : Element::int64, cells);
  auto& values = slim.create(schema::neighbour_values, Element::float32, cells);
  for (Index row = 0; row < rows; ++row) {
    for (const auto& [other, score] : neighbourhoods.of(row)) {
      const auto value = static_cast<float>(score);
      others.append(&other, 1);
      values.append(&value, 1);
    }
  }
  std::vector<Index> pairs;
  for (Index row = 0; row < rows; ++row) {
    for (const Index opposite : neighbourhoods.opposites(row))
      pairs.insert(pairs.end(), {row, opposite});
  }
  slim.create(schema::opposites, Element::int64, std::ssize(pairs) / 2, 2)
      .append(pairs.data(), std::ssize(pairs) / 2);
  slim.create(schema::neighbour_counts, Element::float32, rows)
      .append(neighbourhoods.counts().data(), rows);
}

std::string last_part(const std::string& path) {
  const std::filesystem::path normal = std::filesystem::path(path).lexically_normal();
  return (normal.has_filename() ? normal : normal.parent_path()).filename();
}

void drop_folders(std::vector<std::string>& paths) {
  for (std::string& path : paths) path = last_part(path);
}

template <class Owner>
void drop_folders(const recipe::Options<Owner>& options, Owner& owner) {
  for (const recipe::Option<Owner>& option : options) {
    const std::string value = option.get(owner);
    // The file may be gone by now, so only its spelling can tell it from a word.
    const bool is_file = option.type == recipe::ValueType::path ||
                         (option.type == recipe::ValueType::path_or_word && value.starts_with('/'));
    if (is_file && !value.empty()) option.set(owner, last_part(value));
  }
}

/// What is handed on says how a model was made, but not where its maker keeps files. Its shards
/// have their sizes, hashes and formats alone.
model::Description without_paths(model::Description description) {
  for (model::SourceSummary& source : description.sources) {
    for (std::vector<model::Shard>* shards : {&source.account.shards, &source.account.removals}) {
      for (model::Shard& shard : *shards) shard.path = shard.name = "";
    }
  }
  return description;
}

/// For a stored recipe, whose paths are absolute. Each file has its own name, without its folders.
recipe::Recipe without_paths(recipe::Recipe stored) {
  // PETSc's options may name files anywhere within them.
  stored.file = stored.output = stored.checkpoint = stored.petsc = "";
  drop_folders(recipe::build_options(), stored);
  for (recipe::Source& source : stored.sources) {
    drop_folders(recipe::source_options(), source);
    drop_folders(source.reading.paths);
    drop_folders(source.reading.skipped);
    for (recipe::Change& change : source.changes) {
      drop_folders(recipe::file_options(), change.files);
      drop_folders(change.files.paths);
    }
  }
  for (recipe::Bridge& bridge : stored.bridges) drop_folders(recipe::bridge_options(), bridge);
  return stored;
}

}  // namespace

void write_slim(const query::Session& session, const std::string& path) {
  const model::StoredModel& model = session.model;
  model::SerialWriter slim(path);
  slim.attribute("format_version", model::format_version);
  for (const char* name : {"format", "method", "model_id", "version"})
    slim.attribute(name, model.file.attribute(name));

  std::vector<std::string> parts{schema::rows,
                                 schema::row_norms,
                                 schema::spellings,
                                 schema::nearest_rows,
                                 schema::singular_values,
                                 schema::residuals,
                                 schema::relations,
                                 schema::topic_prior,
                                 schema::categories,
                                 schema::kept_text,
                                 schema::convergence,
                                 schema::diagnostics,
                                 schema::alignment,
                                 schema::explained_variance,
                                 schema::explained_variance_ratio,
                                 schema::learned::concepts,
                                 schema::learned::relation_embeddings,
                                 schema::learned::nearest,
                                 schema::learned::denials,
                                 schema::learned::doubts,
                                 schema::learned::loops,
                                 schema::learned::calibration,
                                 schema::learned::confidence,
                                 schema::learned::relation_quality,
                                 schema::learned::reliability};
  const bool asks_columns = session.corpus.exists() || model.is_transposed();
  if (asks_columns) parts.insert(parts.end(), {schema::columns, schema::column_norms});
  for (std::size_t b = 0; b < model.blocks.size(); ++b) {
    parts.push_back(schema::BlockPaths(b).row_scales);
    if (asks_columns) parts.push_back(schema::BlockPaths(b).columns);
  }
  if (model::older::may_hand_on_phrases(model.file, model.recipe, model.description))
    parts.emplace_back(schema::phrases);
  for (const std::string& part : parts) copy(model, part, slim);
  copy_aliases_and_links(session, slim);
  write_text(schema::description, to_json(without_paths(model.description)), slim);
  write_text(schema::recipe, to_toml(without_paths(model.recipe)), slim);
  if (!model.recipe.classic && session.neighbourhoods.exist())
    write_neighbourhoods(session.neighbourhoods, model.description.rows, slim);
  slim.commit();
}

}  // namespace blendspace::exports
