#include <fmt/format.h>

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/output_file.hpp"
#include "exports/exports.hpp"
#include "text/escape.hpp"

namespace blendspace::exports {
namespace {

void finish(std::initializer_list<OutputFile*> outputs) {
  for (OutputFile* output : outputs) output->close();
  for (OutputFile* output : outputs) output->commit();
}

std::string label_line(std::string_view label) { return printable(label, "\t") + "\n"; }

/// The stored turn of U Σ onto the axes of the first model in a line of aligned ones.
class Rotation {
 public:
  explicit Rotation(const model::File& file) {
    const char* path = model::aligning_rotation(file);
    if (path == nullptr)
      fail(
          "{} has no rotation, so there is nothing to align to; `update` and `build --align-to` "
          "store one",
          file.path());
    width = file.width(path);
    entries_ = file.whole<float>(path);
  }

  query::Vector of(const query::Vector& vector) const {
    query::Vector turned(width, 0.0F);
    for (std::size_t l = 0; l < vector.size(); ++l)
      query::add_scaled(vector[l], std::span(entries_).subspan(l * width, width), turned);
    return turned;
  }

  std::size_t width = 0;

 private:
  std::vector<float> entries_;
};

query::Vector scaled_vector(const query::Session& session, query::Space::Reader& reader,
                            query::Item item, Scale scale) {
  const std::span<const float> stored =
      scale == Scale::unit ? reader.vector(item) : reader.factor(item);
  query::Vector vector(stored.begin(), stored.end());
  if (scale == Scale::unit) return query::unit(vector);
  if (scale == Scale::none || (session.model.has_topics() && !session.model.is_row(item)))
    return vector;
  for (std::size_t l = 0; l < vector.size(); ++l)
    vector[l] = static_cast<float>(vector[l] * session.model.values[l]);
  return vector;
}

std::string npy_header(std::size_t rows, std::size_t width) {
  constexpr std::size_t length = 118;  // With the 10 bytes before it, a multiple of 64.
  const std::string layout =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", rows, width);
  return std::string("\x93NUMPY\x01", 7) + '\0' + static_cast<char>(length) + '\0' +
         fmt::format("{:<{}}\n", layout, length - 1);
}

}  // namespace

std::vector<std::string> label_files(Format format, const std::string& path) {
  if (format == Format::npy) return {path + ".rows.txt"};
  if (format == Format::mtx) return {path + ".rows.txt", path + ".columns.txt"};
  return {};
}

void write_vectors(const query::Session& session, const VectorChoice& choice,
                   const std::string& path) {
  const model::Model& model = session.model;
  const std::span<const query::Item> all = session.space.table(choice.kind, choice.source).items();
  std::vector<query::Item> items(all.begin(), all.end());
  if (items.empty())
    fail("{} has no {}s; choose another --kind", model.file.path(), query::kind_name(choice.kind));
  const std::optional<Rotation> rotation =
      choice.aligned ? std::optional(Rotation(model.file)) : std::nullopt;
  const std::size_t width = rotation ? rotation->width : model.rank();
  query::Space::Reader reader(session.space);
  const auto vector_of = [&](query::Item item) {
    const query::Vector vector = scaled_vector(session, reader, item, choice.scale);
    return rotation ? rotation->of(vector) : vector;
  };

  OutputFile out(path);
  if (choice.format == Format::npy) {
    OutputFile labels(label_files(Format::npy, path)[0]);
    out.write(npy_header(items.size(), width));
    for (const query::Item item : items) {
      const query::Vector vector = vector_of(item);
      out.write({reinterpret_cast<const char*>(vector.data()), vector.size() * sizeof(float)});
      labels.write(label_line(model.label(item)));
    }
    return finish({&labels, &out});
  }
  const bool is_tsv = choice.format == Format::tsv;
  if (!is_tsv) {
    const auto unreached = std::erase_if(
        items, [&](query::Item item) { return query::norm(reader.vector(item)) == 0; });
    if (unreached > 0)
      log::note(fmt::format("left out {} that the axes do not represent",
                            with_commas(static_cast<Index>(unreached))));
    out.write(fmt::format("{} {}\n", items.size(), width));
  }
  const std::string_view separator = is_tsv ? "\t" : " ";
  for (const query::Item item : items) {
    out.write(fmt::format("{}{}{}\n",
                          (is_tsv ? text::escaped_field : text::escaped_word)(model.label(item)),
                          separator, fmt::join(vector_of(item), separator)));
  }
  finish({&out});
}

void write_matrix(const model::Model& model, const std::string& path) {
  model.require_cells("--format mtx");
  const auto for_each_cell = [&](auto visit) {
    for (Index j = 0; j < model.description.columns; ++j) {
      std::map<Index, double> column;
      model.for_each_weighted(j, [&](Index row, double value) { column[row] += value; });
      for (const auto& [row, value] : column) {
        if (value != 0) visit(row, j, value);
      }
    }
  };
  OutputFile out(path);
  OutputFile rows(label_files(Format::mtx, path)[0]);
  OutputFile columns(label_files(Format::mtx, path)[1]);
  Index cells = 0;
  for_each_cell([&](Index, Index, double) { ++cells; });
  out.write(fmt::format("%%MatrixMarket matrix coordinate real general\n{} {} {}\n",
                        model.description.rows, model.description.columns, cells));
  for_each_cell([&](Index row, Index column, double value) {
    out.write(fmt::format("{} {} {}\n", row + 1, column + 1, value));
  });
  for (Index i = 0; i < model.description.rows; ++i) rows.write(label_line(model.rows.labels[i]));
  for (Index j = 0; j < model.description.columns; ++j)
    columns.write(label_line(model.columns.labels[j]));
  finish({&rows, &columns, &out});
}

}  // namespace blendspace::exports
