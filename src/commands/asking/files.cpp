#include <filesystem>
#include <functional>
#include <string>

#include "blendspace/blendspace.hpp"
#include "cli/asking/commands.hpp"
#include "core/log.hpp"
#include "core/output_file.hpp"
#include "input/fields.hpp"
#include "input/pipes.hpp"

namespace blendspace::cli {
namespace {

/// For a command that writes one file from a model.
template <class Write>
auto writing(Write write) {
  return [write](const Arguments& arguments, const Ranks& /*ranks*/) {
    model_argument(arguments);
    const std::string output = arguments.text("output");
    if (output.empty()) fail<UsageError>("say where to write, with -o FILE");
    write(*open_model(arguments), arguments, output);
    log::note("wrote " + output);
  };
}

/// A spreadsheet puts a label in quotes if it has a comma or a quote, and pads the row with
/// separators.
std::vector<std::string> read_labels(const std::string& path) {
  const input::PipeScope pipes(1);
  std::vector<std::string> labels;
  input::FieldSplitter splitter('\t');
  // Our own lists of labels have them as they are.
  if (path.ends_with(".rows.txt") || path.ends_with(".columns.txt")) splitter.keep_quotes();
  input::for_each_line(path, [&](std::string_view line, Index /*number*/) {
    const std::vector<std::string_view>& fields = splitter.split(line);
    // The label of a feature has tabs of its own.
    if (!fields.empty()) labels.emplace_back(fields.size() == 1 ? fields.front() : line);
  });
  if (labels.empty()) fail("{} is empty; give a label a line", path);
  return labels;
}

void write_export(const Model& model, const Arguments& arguments, const std::string& path) {
  ExportOptions options{arguments.text("format"), arguments.text("kind"), arguments.text("scale"),
                        arguments.text("in"), arguments.has("aligned")};
  if (const auto file = arguments.value("labels")) {
    for (const std::string& output : {path, path + ".rows.txt"})
      refuse_to_replace(output, std::array{*file});
    options.labels = read_labels(*file);
  }
  model.export_to(path, options);
}

}  // namespace

Command export_command() {
  return {.name = "export",
          .usage = "MODEL --format FORMAT -o FILE",
          .summary =
              "Write vectors, the weighted matrix or a slim model for other tools.\nnpy and mtx "
              "put labels in FILE.rows.txt and FILE.columns.txt. word2vec and tsv escape\nlabels "
              "as URLs do, so that unquoting gives them back.",
          .examples = {"blendspace export model.h5 --format word2vec -o vectors.txt",
                       "blendspace export model.h5 --format npy --labels wanted.txt -o vectors.npy",
                       "blendspace export model.h5 --format model -o serving.h5"},
          .flags = {{"format", "word2vec|tsv|npy|mtx|model",
                     "mtx is the weighted matrix, and model a slim copy for serving"},
                    {"output", "FILE", "the file to write", 'o'},
                    {"kind", "concept|feature|document|column", "whose vectors (default: concept)"},
                    {"scale", "sigma|none|unit",
                     "times the singular values, as stored, or of length 1 (default: sigma)"},
                    {"in", "SOURCE", "only those of this source"},
                    {"labels", "FILE", "only those on the lines of this file, in its order"},
                    {"aligned", "",
                     "after update or --align-to, turn the vectors onto the first model's axes, so "
                     "that they move as little as they can"}},
          .run = writing(write_export)};
}

Command report_command() {
  return {.name = "report",
          .usage = "MODEL -o FILE.html",
          .summary = "Draw a model in one self-contained page.",
          .examples = {"blendspace report model.h5 -o report.html"},
          .flags = {{"output", "FILE", "the page to write", 'o'}},
          .run = writing([](const Model& model, const Arguments& /*arguments*/,
                            const std::string& path) { model.write_report(path); })};
}

}  // namespace blendspace::cli
