#include "cli/asking/commands.hpp"
#include "cli/asking/new_items.hpp"
#include "cli/asking/question.hpp"
#include "core/log.hpp"
#include "input/pipes.hpp"
#include "pipeline/build.hpp"
#include "store/writer.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace blendspace::cli {
namespace {

void write_vectors(const Arguments& arguments, const NewItems& found, const std::string& path) {
  const model::Model& model = found.session->model;
  std::optional<parallel::Runtime> alone;
  if (!parallel::launched()) alone.emplace();
  std::vector<std::string> inputs = arguments.positional;
  inputs.push_back(reading_of(*found.session, arguments, {}).vocabulary);
  pipeline::check_output(parallel::Comm::world(), path, inputs);
  store::Writer file(parallel::Comm::world(), path);
  file.attribute("format", "blendspace-vectors");
  file.attribute("format_version", 1);
  file.attribute("model_id", model.file.attribute("model_id"));
  const query::Placer placer(*found.session);
  StringTable labels;
  std::vector<double> unexplained;
  file.stream("/vectors", Element::float32, std::ssize(found.items), std::ssize(model.values),
              [&](Index first, Index count, void* out) {
                for (Index i = 0; i < count; ++i) {
                  const query::Placement placed = placer.place(found.items[first + i]);
                  std::ranges::copy(placed.coordinates,
                                    static_cast<float*>(out) + i * model.rank());
                  labels.push_back(found.items[first + i].label);
                  unexplained.push_back(placed.unexplained);
                }
              });
  file.write_strings("/labels", labels);
  file.write("/unexplained", unexplained);
  file.commit();
  log::note(fmt::format("wrote {} vectors to {}", with_commas(file.comm().sum(std::ssize(labels))),
                        path));
}

void run_infer(const Arguments& arguments) {
  const NewItems found(arguments);
  if (const auto path = arguments.value("output")) return write_vectors(arguments, found, *path);
  query::Session& session = *found.session;
  const query::Placer placer(session);
  found.print(
      arguments, {"label", "unexplained", "unknown", "vector", "similar.label", "similar.score"},
      [&](const query::NewItem& item) {
        const query::Placement placed = placer.place(item);
        const query::Vector direction = placed.direction(session.model);
        Json row{{"label", item.label},
                 {"unexplained", placed.unexplained},
                 {"unknown", placed.unknown},
                 {"vector", placed.coordinates},
                 {"similar", Json::array()}};
        const bool is_document = item.content == model::Content::documents;
        if (placed.unexplained >= 1 || query::norm(direction) == 0) {
          session.warnings.push_back("nothing that the model knows is said of " + item.label);
        } else if (!is_document || session.model.has_column_factors ||
                   !session.model.has_topics()) {
          const query::Search search{
              is_document ? model::Kind::document : model::Kind::concept_label,
              query::any_source,
              direction,
              {},
              arguments.integer("top", 1).value_or(5)};
          row["similar"] = listed(session.model, nearest(session.space, search));
        }
        return row;
      });
}

}  // namespace

Command infer_command() {
  return {.name = "infer",
          .usage = "MODEL PATH...",
          .summary =
              "Place new documents, rows or concepts in a model, without changing it.\nPrints each "
              "one's unexplained share, its unknown terms, its vector (for topics, "
              "the\nproportions) and its neighbours. A new concept is given by a few assertions.",
          .examples = {"blendspace infer model.h5 wombat.tsv",
                       "mpirun -n 2 blendspace infer topics.h5 new.jsonl -o proportions.h5"},
          .flags = with_reading_flags(
              {{"output", "FILE",
                "write /labels, /vectors and /unexplained to this HDF5 file instead", 'o'},
               {"top", "N", "how many neighbours (default: 5)"},
               header_flag}),
          .launch = Launch::under_launcher,
          .run = run_infer};
}

}  // namespace blendspace::cli
