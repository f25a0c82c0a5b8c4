#include <cstring>

#include "commands/asking/asking.hpp"
#include "core/log.hpp"
#include "core/output_file.hpp"
#include "exports/exports.hpp"
#include "input/shard_reader.hpp"
#include "recipe/settings.hpp"

namespace blendspace::commands {
namespace {

void write_vectors(const Request& request, const NewItems& found) {
  const Ranks& ranks = *request.ranks;
  const Model& model = request.model();
  const std::string path = request.text("output");
  Index label_bytes = 0;
  for (const NewItem& item : found.mine()) label_bytes += std::ssize(item.label);
  const exports::PlacementFile::Size size{ranks.sum(std::ssize(found.mine())),
                                          ranks.sum(label_bytes), model.summary().rank};

  std::unique_ptr<exports::PlacementFile> file;
  ranks.on_first([&] {
    if (path.empty()) fail<UsageError>("say where to write, with -o FILE");
    std::vector<std::string> inputs = request.words;
    inputs.push_back(request.model_path);
    inputs.push_back(request.text("vocabulary"));
    for (const recipe::Source& source :
         recipe::from_toml(model.recipe(), request.model_path).sources)
      inputs.push_back(source.reading.vocabulary);
    refuse_to_replace(path, input::files_behind(inputs));
    file = std::make_unique<exports::PlacementFile>(path, model.summary().model_id, size);
  });
  const std::size_t bytes = size.rank * sizeof(float);
  found.for_each(
      [&](const NewItem& item) {
        const PlacedItem placed = model.ask(InferQuestion{item, 0}).results.front();
        // As bytes, since the first rank would be slow to unpack every number.
        const auto* first = reinterpret_cast<const std::uint8_t*>(placed.vector.data());
        return Value::array(
            {placed.label, placed.unexplained, Value::binary(std::vector(first, first + bytes))});
      },
      [&](const Value& made) {
        PlacedItem placed{made[0].get<std::string>(), std::vector<float>(size.rank),
                          made[1].get<double>()};
        std::memcpy(placed.vector.data(), made[2].get_binary().data(), bytes);
        file->add(placed);
      });
  ranks.on_first([&] { file->commit(); });
  log::note(fmt::format("wrote {} vectors to {}", with_commas(size.items), path));
}

void run_infer(const Request& request, Reply& reply) {
  const NewItems found(request);
  if (request.has("output")) return write_vectors(request, found);
  const Columns<PlacedItem> columns{
      {"label", &PlacedItem::label},
      {"unexplained", &PlacedItem::unexplained},
      {"unknown", &PlacedItem::unknown},
      {"vector", &PlacedItem::vector},
      {"similar", &PlacedItem::similar, scores_by("label")},
      Column<PlacedItem>("concepts", &PlacedItem::concepts, !request.has_header()).unless_empty()};
  const auto place = [&](const NewItem& item) {
    return results_of(request.model().ask(InferQuestion{item, request.top()}), columns);
  };
  reply.headings = headings_of(columns);
  found.list(place, reply);
}

}  // namespace

Command infer_command() {
  return {.name = "infer",
          .usage = "MODEL PATH...",
          .summary =
              "Place new documents, rows or concepts in a model, without changing it.\n"
              "Prints each one's unexplained share, its unknown terms, its vector (for topics, the "
              "proportions) and its neighbours. A new concept is given by a few assertions. In a "
              "model without documents, a sentence is placed by the concepts in it.",
          .examples = {"blendspace infer model.h5 wombat.tsv",
                       "mpirun -n 2 blendspace infer topics.h5 new.jsonl -o proportions.h5"},
          .arguments = with_reading_arguments(
              {arg::file("output",
                         "write /labels, /vectors and /unexplained to this HDF5 file instead"),
               arg::integer("top", "how many neighbours", InferQuestion().top)}),
          .takes = Takes::files,
          .launch = Launch::under_launcher,
          .run = run_infer};
}

}  // namespace blendspace::commands
