#include <algorithm>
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
                                 schema::description,
                                 schema::recipe,
                                 schema::relations,
                                 schema::topics,
                                 schema::categories,
                                 schema::convergence,
                                 schema::diagnostics,
                                 schema::alignment,
                                 schema::explained_variance,
                                 schema::explained_variance_ratio,
                                 schema::learned::concepts,
                                 schema::learned::operators,
                                 schema::learned::denials,
                                 schema::learned::loops,
                                 schema::learned::calibration};
  const bool asks_columns = session.corpus.exists() || model.is_transposed();
  if (asks_columns) parts.insert(parts.end(), {schema::columns, schema::column_norms});
  for (std::size_t b = 0; b < model.blocks.size(); ++b) {
    parts.push_back(schema::Block(b).row_scales);
    if (asks_columns) parts.push_back(schema::Block(b).columns);
  }
  for (const std::string& part : parts) copy(model.file, part, slim);
  slim.commit();
}

}  // namespace blendspace::exports
