#include <array>

#include "commands/request.hpp"
#include "core/log.hpp"
#include "core/output_file.hpp"
#include "input/fields.hpp"
#include "input/pipes.hpp"

namespace blendspace::commands {
namespace {

std::string output_of(const Request& request) {
  if (request.text("output").empty()) fail<UsageError>("say where to write, with -o FILE");
  return request.text("output");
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

void run_export(const Request& request, Reply& /*reply*/) {
  const std::string path = output_of(request);
  const Model& model = request.model();
  ExportOptions options{request.text("format"), request.text("kind"), request.text("scale"),
                        request.text("in"), request.has("aligned")};
  if (request.has("labels")) {
    for (const std::string& output : {path, path + ".rows.txt"})
      refuse_to_replace(output, std::array{request.text("labels")});
    options.labels = read_labels(request.text("labels"));
  }
  model.export_to(path, options);
  log::note("wrote " + path);
}

void run_report(const Request& request, Reply& /*reply*/) {
  const std::string path = output_of(request);
  request.model().write_report(path);
  log::note("wrote " + path);
}

}  // namespace

Command export_command() {
  return {
      .name = "export",
      .usage = "MODEL --format FORMAT -o FILE",
      .summary =
          "Write vectors, the weighted matrix or a slim model for other tools.\n"
          "npy and mtx put labels in FILE.rows.txt and FILE.columns.txt. word2vec and tsv escape "
          "labels as URLs do, so that unquoting gives them back.",
      .examples = {"blendspace export model.h5 --format word2vec -o vectors.txt",
                   "blendspace export model.h5 --format npy --labels wanted.txt -o vectors.npy",
                   "blendspace export model.h5 --format model -o serving.h5"},
      .arguments = {arg::text("format", "word2vec|tsv|npy|mtx|model",
                              "mtx is the weighted matrix, and model a slim copy for serving"),
                    arg::file("output", "the file to write"),
                    arg::text("kind", "concept|feature|document|column",
                              "whose vectors (default: concept)"),
                    arg::text(
                        "scale", "sigma|none|unit",
                        "times the singular values, as stored, or of length 1 (default: sigma)"),
                    arg::text("in", "SOURCE", "only those of this source"),
                    arg::file("labels", "only those on the lines of this file, in its order"),
                    arg::flag("aligned",
                              "after update or --align-to, turn the vectors onto the first model's "
                              "axes, so that they move as little as they can")},
      .has_table = false,
      .run = run_export};
}

Command report_command() {
  return {.name = "report",
          .usage = "MODEL -o FILE.html",
          .summary = "Draw a model in one self-contained page.",
          .examples = {"blendspace report model.h5 -o report.html"},
          .arguments = {arg::file("output", "the page to write")},
          .has_table = false,
          .run = run_report};
}

}  // namespace blendspace::commands
