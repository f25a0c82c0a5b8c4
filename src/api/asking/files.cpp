#include <array>

#include "api/asking/state.hpp"
#include "core/output_file.hpp"
#include "exports/exports.hpp"
#include "report/report.hpp"

namespace blendspace {
namespace {

using recipe::detail::parse_choice;

exports::VectorChoice choice_of(const query::Session& session, const ExportOptions& options) {
  if (options.aligned && options.scale == "none")
    fail<UsageError>(
        "--aligned turns vectors that are scaled by the singular values; leave out --scale none");
  return {query::kind_named(options.kind.empty() ? "concept" : options.kind),
          static_cast<exports::Scale>(parse_choice(
              "scale", options.scale.empty() ? "sigma" : options.scale, exports::scale_names)),
          session.lexicon.source_named(options.source), options.aligned,
          options.labels ? &*options.labels : nullptr};
}

}  // namespace

Vectors Model::vectors(const ExportOptions& options) const {
  return state_->with_warnings([&](query::Session& session) {
    return exports::chosen_vectors(session, choice_of(session, options));
  });
}

void Model::export_to(const std::string& path, const ExportOptions& options) const {
  query::Session session(state_->opened);
  const std::array inputs{session.model.file.path()};
  refuse_to_replace(path, inputs);
  if (options.format.empty()) fail<UsageError>("choose a --format: {}", exports::format_names);
  const auto format = static_cast<exports::FileFormat>(
      parse_choice("format", options.format, exports::format_names));
  for (const std::string& labels : label_files(format, path)) {
    if (is_stream(path))
      fail<UsageError>("--format {} writes its labels beside the output, so -o must name a file",
                       options.format);
    refuse_to_replace(labels, inputs);
  }
  const bool of_vectors =
      format != exports::FileFormat::mtx && format != exports::FileFormat::model;
  for (const auto& [flag, value] :
       {std::pair("kind", options.kind), {"scale", options.scale}, {"in", options.source}}) {
    if (!of_vectors && !value.empty())
      log::warn(fmt::format("--{} is ignored, since --format {} holds the whole model", flag,
                            options.format));
  }
  if (!of_vectors && (options.aligned || options.labels))
    fail<UsageError>("--{} is for vectors; use --format word2vec, tsv or npy",
                     options.aligned ? "aligned" : "labels");

  if (format == exports::FileFormat::mtx) return exports::write_matrix(session.model, path);
  if (format == exports::FileFormat::model) return exports::write_slim(session, path);
  exports::write_vectors(session, choice_of(session, options), format, path);
  for (const std::string& warning : session.warnings) log::warn(warning);
}

void Model::write_report(const std::string& path) const {
  const query::Session session(state_->opened);
  refuse_to_replace(path, std::array{session.model.file.path()});
  report::write_model_page(session, path);
}

void Model::write_placed(const std::vector<NewItem>& items, const std::string& path) const {
  refuse_to_replace(path, std::array{state_->opened->model.file.path()});
  Index label_bytes = 0;
  for (const NewItem& item : items) label_bytes += std::ssize(item.label);
  exports::PlacementFile file(path, summary().model_id,
                              {std::ssize(items), label_bytes, summary().rank});
  for (const NewItem& item : items) file.add(ask(InferQuestion{item, 0}).results.front());
  file.commit();
}

}  // namespace blendspace
