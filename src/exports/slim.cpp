#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "exports/exports.hpp"
#include "model/serial_writer.hpp"

namespace blendspace::exports {
namespace {

namespace schema = model::schema;

/// Copies the datasets at or below `group`, if there are any.
void copy(const model::File& from, const std::string& group, model::SerialWriter& to) {
  if (!from.has(group)) return;
  for (const model::Dataset* dataset : from.list(group)) {
    // Whoever maps the row factors can count on float32.
    const Element element =
        dataset->path == schema::row_factors ? Element::float32 : dataset->element;
    auto& rows = to.create(dataset->path, element, dataset->rows,
                           dataset->is_flat ? model::flat : dataset->width);
    Buffer<char> piece(dataset->piece_rows * dataset->row_bytes());
    for (Index first = 0; first < dataset->rows; first += dataset->piece_rows) {
      const Index count = std::min(dataset->piece_rows, dataset->rows - first);
      dataset->read(element, first, count, piece.data());
      rows.append(piece.data(), count);
    }
  }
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

}  // namespace

void write_slim(const query::Session& session, const std::string& path) {
  const model::Model& model = session.model;
  model::SerialWriter slim(path);
  slim.attribute("format_version", model::format_version);
  for (const char* name : {"format", "method", "model_id", "version"})
    slim.attribute(name, model.file.attribute(name));

  std::vector<std::string> parts{schema::rows,
                                 schema::row_norms,
                                 schema::spellings,
                                 schema::singular_values,
                                 schema::residuals,
                                 schema::aliases,
                                 schema::links,
                                 schema::description,
                                 schema::recipe,
                                 schema::relations,
                                 schema::topics,
                                 schema::categories,
                                 schema::kept_text,
                                 schema::convergence,
                                 schema::diagnostics,
                                 schema::alignment,
                                 schema::explained_variance,
                                 schema::explained_variance_ratio,
                                 schema::learned::concepts,
                                 schema::learned::operators,
                                 schema::learned::denials,
                                 schema::learned::doubts,
                                 schema::learned::loops,
                                 schema::learned::calibration,
                                 schema::learned::relation_quality,
                                 schema::learned::reliability};
  const bool asks_columns = session.corpus.exists() || model.is_transposed();
  if (asks_columns) parts.insert(parts.end(), {schema::columns, schema::column_norms});
  for (std::size_t b = 0; b < model.blocks.size(); ++b) {
    parts.push_back(schema::Block(b).row_scales);
    if (asks_columns) parts.push_back(schema::Block(b).columns);
  }
  for (const std::string& part : parts) copy(model.file, part, slim);
  if (model.description.ranks_best && session.neighbourhoods.exist())
    write_neighbourhoods(session.neighbourhoods, model.description.rows, slim);
  slim.commit();
}

}  // namespace blendspace::exports
