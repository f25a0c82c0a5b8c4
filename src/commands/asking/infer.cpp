#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/asking/commands.hpp"
#include "commands/asking/new_items.hpp"
#include "cli/asking/question.hpp"
#include "core/log.hpp"
#include "core/output_file.hpp"
#include "exports/placements.hpp"
#include "input/pipes.hpp"
#include "input/shards.hpp"
#include "recipe/settings.hpp"

namespace blendspace::cli {
namespace {

void write_vectors(const Arguments& arguments, const Ranks& ranks, const NewItems& found) {
  const Model& model = found.model();
  const std::string path = arguments.text("output");
  Index label_bytes = 0;
  for (const NewItem& item : found.mine()) label_bytes += std::ssize(item.label);
  const exports::PlacementFile::Size size{ranks.sum(std::ssize(found.mine())),
                                          ranks.sum(label_bytes), model.summary().rank};

  std::unique_ptr<exports::PlacementFile> file;
  ranks.on_first([&] {
    if (path.empty()) fail<UsageError>("say where to write, with -o FILE");
    std::vector<std::string> inputs = arguments.positional;
    inputs.push_back(arguments.text("vocabulary"));
    for (const recipe::Source& source : recipe::from_toml(model.recipe(), inputs.front()).sources)
      inputs.push_back(source.reading.vocabulary);
    refuse_to_replace(path, input::files_behind(inputs));
    file = std::make_unique<exports::PlacementFile>(path, model.summary().model_id, size);
  });
  found.for_each(
      [&](const NewItem& item) {
        const PlacedItem placed = model.ask(InferQuestion{item, 0}).results.front();
        const auto* first = reinterpret_cast<const char*>(placed.vector.data());
        return std::string(reinterpret_cast<const char*>(&placed.unexplained), sizeof(double))
            .append(first, size.rank * sizeof(float))
            .append(placed.label);
      },
      [&](std::string_view bytes) {
        PlacedItem placed{std::string(bytes.substr(sizeof(double) + size.rank * sizeof(float))),
                          std::vector<float>(size.rank)};
        std::memcpy(&placed.unexplained, bytes.data(), sizeof(double));
        std::memcpy(placed.vector.data(), bytes.data() + sizeof(double), size.rank * sizeof(float));
        file->add(placed);
      });
  ranks.on_first([&] { file->commit(); });
  log::note(fmt::format("wrote {} vectors to {}", with_commas(size.items), path));
}

void run_infer(const Arguments& arguments, const Ranks& ranks) {
  constexpr Index usual_neighbours = 5;
  const NewItems found(arguments, ranks);
  if (arguments.has("output")) return write_vectors(arguments, ranks, found);
  const Index top = arguments.integer("top", 1).value_or(usual_neighbours);
  found.print({"label", "unexplained", "unknown", "vector", "similar.label", "similar.score"},
              [&](const NewItem& item) {
                const Answer<PlacedItem> answer = found.model().ask(InferQuestion{item, top});
                const PlacedItem& placed = answer.results.front();
                Json row{{"label", placed.label},
                         {"unexplained", placed.unexplained},
                         {"unknown", placed.unknown},
                         {"vector", placed.vector},
                         {"similar", listed(placed.similar)}};
                if (!placed.concepts.empty() && !arguments.has("header"))
                  row["concepts"] = placed.concepts;
                return NewItems::Described{row, answer.warnings};
              });
}

}  // namespace

Command infer_command() {
  return {
      .name = "infer",
      .usage = "MODEL PATH...",
      .summary =
          "Place new documents, rows or concepts in a model, without changing it.\nPrints each "
          "one's unexplained share, its unknown terms, its vector (for topics, "
          "the\nproportions) and its neighbours. A new concept is given by a few assertions.\nIn a "
          "model without documents, a sentence is placed by the concepts in it.",
      .examples = {"blendspace infer model.h5 wombat.tsv",
                   "mpirun -n 2 blendspace infer topics.h5 new.jsonl -o proportions.h5"},
      .flags = with_reading_flags(
          {{"output", "FILE", "write /labels, /vectors and /unexplained to this HDF5 file instead",
            'o'},
           {"top", "N", "how many neighbours (default: 5)"},
           header_flag}),
      .launch = Launch::under_launcher,
      .run = run_infer};
}

}  // namespace blendspace::cli
