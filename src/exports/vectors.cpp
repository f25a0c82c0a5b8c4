#include "core/error.hpp"
#include "core/log.hpp"
#include "core/pending_file.hpp"
#include "exports/escape.hpp"
#include "exports/exports.hpp"

#include <fmt/format.h>

#include <cstring>
#include <fstream>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace blendspace::exports {
namespace {

class Output {
 public:
  explicit Output(const std::string& path)
      : name_(path), pending_(path), file_(pending_.path(), std::ios::binary) {}
  void write(std::string_view bytes) { file_.write(bytes.data(), std::ssize(bytes)); }
  void close() {
    file_.close();
    if (!file_)
      fail("cannot write {}: {}; free some space or write to another disk", name_,
           std::strerror(errno));
  }
  /// Apart from `close`, so that files which belong together are all whole before any is named.
  void commit() { pending_.commit(); }

 private:
  std::string name_;
  PendingFile pending_;
  std::ofstream file_;
};

void finish(std::initializer_list<Output*> outputs) {
  for (Output* output : outputs) output->close();
  for (Output* output : outputs) output->commit();
}

query::Vector scaled_vector(const query::Session& session, query::Item item, Scale scale) {
  if (scale == Scale::unit) return query::unit(session.space.vector(item));
  query::Vector vector = session.model.factor(item);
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

void write_vectors(const query::Session& session, const VectorChoice& choice,
                   const std::string& path) {
  const model::Model& model = session.model;
  std::vector<query::Item> items = session.space.items(choice.kind, choice.source);
  if (items.empty())
    fail("{} has no {}s; choose another --kind", model.file.path(), query::kind_name(choice.kind));
  Output out(path);
  if (choice.format == Format::npy) {
    Output labels(path + ".rows.txt");
    out.write(npy_header(items.size(), model.rank()));
    for (const query::Item item : items) {
      const query::Vector vector = scaled_vector(session, item, choice.scale);
      out.write({reinterpret_cast<const char*>(vector.data()), vector.size() * sizeof(float)});
      labels.write(model.label(item) + "\n");
    }
    return finish({&labels, &out});
  }
  const bool is_tsv = choice.format == Format::tsv;
  if (!is_tsv) {
    const auto unreached = std::erase_if(
        items, [&](query::Item item) { return query::norm(session.space.vector(item)) == 0; });
    if (unreached > 0)
      log::note(fmt::format("left out {} that the axes do not represent",
                            with_commas(static_cast<Index>(unreached))));
    out.write(fmt::format("{} {}\n", items.size(), model.rank()));
  }
  const std::string_view separator = is_tsv ? "\t" : " ";
  for (const query::Item item : items) {
    out.write(fmt::format("{}{}{}\n", (is_tsv ? escaped_field : escaped_word)(model.label(item)),
                          separator,
                          fmt::join(scaled_vector(session, item, choice.scale), separator)));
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
  Output out(path);
  Output rows(path + ".rows.txt");
  Output columns(path + ".columns.txt");
  Index cells = 0;
  for_each_cell([&](Index, Index, double) { ++cells; });
  out.write(fmt::format("%%MatrixMarket matrix coordinate real general\n{} {} {}\n",
                        model.description.rows, model.description.columns, cells));
  for_each_cell([&](Index row, Index column, double value) {
    out.write(fmt::format("{} {} {}\n", row + 1, column + 1, value));
  });
  for (Index i = 0; i < model.description.rows; ++i) rows.write(model.rows.labels[i] + "\n");
  for (Index j = 0; j < model.description.columns; ++j)
    columns.write(model.columns.labels[j] + "\n");
  finish({&rows, &columns, &out});
}

}  // namespace blendspace::exports
