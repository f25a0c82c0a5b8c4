#include "cli/asking/commands.hpp"
#include "cli/asking/ranks.hpp"
#include "core/log.hpp"
#include "core/output_file.hpp"
#include "exports/exports.hpp"
#include "report/report.hpp"

#include <filesystem>
#include <functional>
#include <string>

namespace blendspace::cli {
namespace {

using Write = void (*)(const query::Session&, const Arguments&, const std::string&);

std::function<void(const Arguments&)> writing(Write write) {
  return [write](const Arguments& arguments) {
    Ranks().on_first([&] {
      const std::string& model = model_argument(arguments);
      const std::string output = arguments.value("output").value_or("");
      if (output.empty()) fail<UsageError>("say where to write, with -o FILE");
      refuse_to_replace(output, {&model, 1});
      write(query::Session(model), arguments, output);
      log::note("wrote " + output);
    });
  };
}

constexpr const char* export_formats = "word2vec|tsv|npy|mtx|model";
constexpr const char* export_scales = "sigma|none|unit";

void write_export(const query::Session& session, const Arguments& arguments,
                  const std::string& path) {
  using recipe::detail::parse_choice;
  const std::string format = arguments.value("format").value_or("");
  if (format.empty()) fail<UsageError>("choose a --format: {}", export_formats);
  const auto chosen = static_cast<exports::Format>(parse_choice("format", format, export_formats));
  for (const std::string& labels : label_files(chosen, path)) {
    if (is_stream(path))
      fail<UsageError>("--format {} writes its labels beside the output, so -o must name a file",
                       format);
    refuse_to_replace(labels, arguments.positional);
  }
  const bool of_vectors = chosen != exports::Format::mtx && chosen != exports::Format::model;
  for (const char* flag : {"kind", "scale", "in"}) {
    if (!of_vectors && arguments.has(flag))
      log::warn(
          fmt::format("--{} is ignored, since --format {} holds the whole model", flag, format));
  }
  if (arguments.has("aligned") && (!of_vectors || arguments.value("scale") == "none"))
    fail<UsageError>(
        "--aligned turns vectors that are scaled by the singular values; use --format word2vec, "
        "tsv or npy, without --scale none");
  if (chosen == exports::Format::mtx) return exports::write_matrix(session.model, path);
  if (chosen == exports::Format::model) return exports::write_slim(session, path);
  exports::write_vectors(
      session,
      {chosen, query::kind_named(arguments.value("kind").value_or("concept")),
       static_cast<exports::Scale>(
           parse_choice("scale", arguments.value("scale").value_or("sigma"), export_scales)),
       session.lexicon.source_named(arguments.value("in").value_or("")), arguments.has("aligned")},
      path);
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
          .flags = {{"format", export_formats,
                     "mtx is the weighted matrix, and model a slim copy for serving"},
                    {"output", "FILE", "the file to write", 'o'},
                    {"kind", "concept|feature|document|column", "whose vectors (default: concept)"},
                    {"scale", export_scales,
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
          .run = writing([](const query::Session& session, const Arguments& /*arguments*/,
                            const std::string& path) { report::write_model_page(session, path); })};
}

}  // namespace blendspace::cli
