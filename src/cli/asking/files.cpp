#include <filesystem>
#include <functional>
#include <string>

#include "blendspace/blendspace.hpp"
#include "cli/asking/commands.hpp"
#include "core/log.hpp"

namespace blendspace::cli {
namespace {

/// For a command that writes one file from a model.
template <class Write>
auto writing(Write write) {
  return [write](const Arguments& arguments, const Ranks& /*ranks*/) {
    const std::string& model = model_argument(arguments);
    const std::string output = arguments.text("output");
    if (output.empty()) fail<UsageError>("say where to write, with -o FILE");
    write(Model(model), arguments, output);
    log::note("wrote " + output);
  };
}

void write_export(const Model& model, const Arguments& arguments, const std::string& path) {
  model.export_to(path, {arguments.text("format"), arguments.text("kind"), arguments.text("scale"),
                         arguments.text("in"), arguments.has("aligned")});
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
                       "blendspace export model.h5 --format model -o serving.h5"},
          .flags = {{"format", "word2vec|tsv|npy|mtx|model",
                     "mtx is the weighted matrix, and model a slim copy for serving"},
                    {"output", "FILE", "the file to write", 'o'},
                    {"kind", "concept|feature|document|column", "whose vectors (default: concept)"},
                    {"scale", "sigma|none|unit",
                     "times the singular values, as stored, or of length 1 (default: sigma)"},
                    {"in", "SOURCE", "only those of this source"},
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
