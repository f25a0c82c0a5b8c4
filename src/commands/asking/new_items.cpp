#include "commands/asking/new_items.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <span>
#include <utility>

#include "cli/row_printer.hpp"
#include "core/log.hpp"

namespace blendspace::cli {
namespace {

std::vector<Flag> reading_flags() {
  return {{"format", "FORMAT", "the format of the new files, as for build"},
          {"columns", "A,B,...", "their columns or JSON fields"},
          {"vocabulary", "FILE", "their terms, for a bag of words (default: the model's file)"},
          {"separator", "tab|comma|semicolon|bar|space", "what stands between their fields"},
          {"first-row", "header|data", "whether they have a header"},
          {"first-column", "names|data", "whether a table's first column names its rows"}};
}

}  // namespace

std::vector<Flag> with_reading_flags(std::vector<Flag> flags) {
  std::ranges::copy(reading_flags(), std::back_inserter(flags));
  return flags;
}

InputFiles input_files(std::vector<std::string> paths, const Arguments& arguments) {
  InputFiles files{std::move(paths)};
  for (const Flag& flag : reading_flags()) {
    if (const auto value = arguments.value(flag.name))
      files.options.emplace_back(flag.name, *value);
  }
  return files;
}

NewItems::NewItems(const Arguments& arguments, const Ranks& ranks)
    : arguments_(arguments), ranks_(ranks) {
  ranks.agree([&] {
    model_argument(arguments, 1, any_number);
    model_ = open_model(arguments);
    const InputFiles files =
        input_files({arguments.positional.begin() + 1, arguments.positional.end()}, arguments);
    items_ = model_->read_new_items(files, ranks.rank(), ranks.size());
  });
  for (const std::string& warning : items_.warnings) log::warn(warning);
}

void NewItems::for_each(const std::function<std::string(const NewItem&)>& make,
                        const std::function<void(std::string_view)>& take) const {
  constexpr std::size_t items_in_round = 4096;
  constexpr std::size_t fewest_on_rank = 16;
  constexpr Index past_the_end = std::numeric_limits<Index>::max();
  const std::size_t most = std::max(fewest_on_rank, items_in_round / ranks_.size());
  const auto position_in = [](const std::string& parcel) {
    Index position = 0;
    std::memcpy(&position, parcel.data(), sizeof position);
    return position;
  };

  std::span<const NewItem> left = mine();
  for (Index horizon = 0; horizon != past_the_end;) {
    // A round takes the items before the first position that some rank would have no room for.
    horizon = ranks_.min(left.size() > most ? left[most].position : past_the_end);
    std::vector<std::string> parcels;
    ranks_.agree([&] {
      for (; !left.empty() && left.front().position < horizon; left = left.subspan(1))
        parcels.push_back(
            std::string(reinterpret_cast<const char*>(&left.front().position), sizeof(Index)) +
            make(left.front()));
    });
    parcels = ranks_.all_gather(parcels);
    ranks_.on_first([&] {
      std::ranges::sort(parcels, {}, position_in);
      for (const std::string_view parcel : parcels) take(parcel.substr(sizeof(Index)));
    });
  }
}

void NewItems::print(const Columns& columns,
                     const std::function<Described(const NewItem&)>& describe) const {
  RowPrinter printer(arguments_, columns);
  for_each(
      [&](const NewItem& item) {
        const Described described = describe(item);
        return json_line(Json::array({described.row, Json(described.warnings)}));
      },
      [&](std::string_view line) {
        const Json described = Json::parse(line);
        for (const Json& warning : described[1]) printer.warn(warning.get<std::string>());
        printer.add(described[0]);
      });
  ranks_.on_first([&] { printer.finish(); });
}

}  // namespace blendspace::cli
