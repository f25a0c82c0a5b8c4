#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <span>
#include <string_view>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/output_file.hpp"
#include "exports/exports.hpp"
#include "text/fields.hpp"

namespace blendspace::exports {
namespace {

void finish(std::initializer_list<OutputFile*> outputs) {
  for (OutputFile* output : outputs) output->close();
  for (OutputFile* output : outputs) output->commit();
}

std::string label_line(std::string_view label) { return printable(label, "\t") + "\n"; }

/// The chosen items, and their vectors as they are to be given out.
class ExportedItems {
 public:
  ExportedItems(query::Session& session, const VectorChoice& choice)
      : session_(session), choice_(choice), reader_(session.space) {
    if (choice.labels != nullptr) {
      const std::string prefix = choice.source == query::any_source
                                     ? ""
                                     : session.model.description.sources[choice.source].prefix();
      for (const std::string& label : *choice.labels)
        items.push_back(
            session.require(label.starts_with(prefix) ? label : prefix + label, choice.kind));
    } else {
      const std::span all = session.space.table(choice.kind, choice.source).items();
      items.assign(all.begin(), all.end());
      if (items.empty())
        fail("{} has no {}s; choose another --kind", session.model.file.path(),
             query::kind_name(choice.kind));
    }
    if (!choice.aligned) return;
    const model::File& file = session.model.file;
    const char* path = model::aligning_rotation(file);
    if (path == nullptr)
      fail(
          "{} has no rotation, so there is nothing to align to; `update` and `build --align-to` "
          "store one",
          file.path());
    width_ = file.width(path);
    rotation_ = file.whole<float>(path);
  }

  std::size_t width() const { return width_; }
  bool is_represented(query::Item item) { return query::norm(position(item)) > 0; }
  query::Vector vector(query::Item item) {
    query::Vector own = scaled(item);
    if (rotation_.empty()) return own;
    query::Vector turned(width_, 0.0F);
    for (std::size_t l = 0; l < own.size(); ++l)
      query::add_scaled(own[l], std::span(rotation_).subspan(l * width_, width_), turned);
    return turned;
  }

  std::vector<query::Item> items;

 private:
  static query::Vector copy_of(std::span<const float> stored) {
    return {stored.begin(), stored.end()};
  }

  /// The reader is for items that ascend.
  query::Vector position(query::Item item) {
    return choice_.labels != nullptr ? session_.space.vector(item) : copy_of(reader_.vector(item));
  }

  query::Vector scaled(query::Item item) {
    if (choice_.scale == Scale::unit) return query::unit(position(item));
    const model::StoredModel& model = session_.model;
    query::Vector vector =
        choice_.labels != nullptr ? model.factor(item) : copy_of(reader_.factor(item));
    if (choice_.scale == Scale::none || (model.has_topics() && !model.is_row(item))) return vector;
    for (std::size_t l = 0; l < vector.size(); ++l)
      vector[l] = static_cast<float>(vector[l] * model.values[l]);
    return vector;
  }

  const query::Session& session_;
  const VectorChoice& choice_;
  query::Space::Reader reader_;
  std::size_t width_ = session_.model.rank();
  /// The turn of U Σ onto the axes of the first model in a line of aligned ones, or empty.
  std::vector<float> rotation_;
};

std::string npy_header(std::size_t rows, std::size_t width) {
  constexpr std::size_t length = 118;  // With the 10 bytes before it, a multiple of 64.
  const std::string layout =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", rows, width);
  return std::string("\x93NUMPY\x01", 7) + '\0' + static_cast<char>(length) + '\0' +
         fmt::format("{:<{}}\n", layout, length - 1);
}

}  // namespace

std::vector<std::string> label_files(FileFormat format, const std::string& path) {
  if (format == FileFormat::npy) return {path + ".rows.txt"};
  if (format == FileFormat::mtx) return {path + ".rows.txt", path + ".columns.txt"};
  return {};
}

Vectors chosen_vectors(query::Session& session, const VectorChoice& choice) {
  ExportedItems chosen(session, choice);
  Vectors vectors{.width = static_cast<Index>(chosen.width())};
  vectors.values.reserve(chosen.items.size() * chosen.width());
  for (const query::Item item : chosen.items) {
    vectors.labels.push_back(session.model.label(item));
    std::ranges::copy(chosen.vector(item), std::back_inserter(vectors.values));
  }
  return vectors;
}

void write_vectors(query::Session& session, const VectorChoice& choice, FileFormat format,
                   const std::string& path) {
  const model::StoredModel& model = session.model;
  ExportedItems chosen(session, choice);
  std::vector<query::Item>& items = chosen.items;
  const std::size_t width = chosen.width();

  OutputFile out(path);
  if (format == FileFormat::npy) {
    OutputFile labels(label_files(FileFormat::npy, path)[0]);
    out.write(npy_header(items.size(), width));
    for (const query::Item item : items) {
      const query::Vector vector = chosen.vector(item);
      out.write({reinterpret_cast<const char*>(vector.data()), vector.size() * sizeof(float)});
      labels.write(label_line(model.label(item)));
    }
    return finish({&labels, &out});
  }
  const bool is_tsv = format == FileFormat::tsv;
  if (!is_tsv) {
    const auto unreached = std::erase_if(items, [&](query::Item item) {
      return choice.labels == nullptr && !chosen.is_represented(item);
    });
    if (unreached > 0)
      log::note(fmt::format("left out {} that the axes do not represent",
                            with_commas(static_cast<Index>(unreached))));
    out.write(fmt::format("{} {}\n", items.size(), width));
  }
  const std::string_view separator = is_tsv ? "\t" : " ";
  for (const query::Item item : items) {
    out.write(fmt::format("{}{}{}\n",
                          (is_tsv ? text::escaped_field : text::escaped_word)(model.label(item)),
                          separator, fmt::join(chosen.vector(item), separator)));
  }
  finish({&out});
}

void write_matrix(const model::StoredModel& model, const std::string& path) {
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
  OutputFile rows(label_files(FileFormat::mtx, path)[0]);
  OutputFile columns(label_files(FileFormat::mtx, path)[1]);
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
