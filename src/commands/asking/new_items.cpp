#include "commands/asking/asking.hpp"

#include <algorithm>
#include <limits>

#include "core/log.hpp"

namespace blendspace::commands {
namespace {

const std::vector<Argument> reading_arguments{
    arg::text("format", "FORMAT", "the format of the new files, as for build"),
    arg::text("columns", "A,B,...", "their columns or JSON fields"),
    arg::file("vocabulary", "their terms, for a bag of words (default: the model's file)"),
    arg::text("separator", "tab|comma|semicolon|bar|space", "what stands between their fields"),
    arg::text("first-row", "header|data", "whether they have a header"),
    arg::text("first-column", "names|data", "whether a table's first column names its rows")};

}  // namespace

std::vector<Argument> with_reading_arguments(std::vector<Argument> arguments) {
  arguments.insert(arguments.end(), reading_arguments.begin(), reading_arguments.end());
  return arguments;
}

InputFiles input_files(std::vector<std::string> paths, const Request& request) {
  InputFiles files{std::move(paths)};
  for (const Argument& each : reading_arguments) {
    if (request.has(each.name)) files.options.emplace_back(each.name, request.text(each.name));
  }
  return files;
}

NewItems::NewItems(const Request& request) : ranks_(*request.ranks) {
  ranks_.agree([&] {
    items_ = request.model().read_new_items(input_files(request.words, request), ranks_.rank(),
                                            ranks_.size());
  });
  for (const std::string& warning : items_.warnings) log::warn(warning);
}

void NewItems::for_each(const std::function<Value(const NewItem&)>& make,
                        const std::function<void(Value&)>& take) const {
  constexpr std::size_t items_in_round = 4096;
  constexpr std::size_t fewest_on_rank = 16;
  constexpr Index past_the_end = std::numeric_limits<Index>::max();
  const std::size_t most = std::max(fewest_on_rank, items_in_round / ranks_.size());

  std::span<const NewItem> left = mine();
  for (Index horizon = 0; horizon != past_the_end;) {
    // A round takes the items before the first position that some rank would have no room for.
    horizon = ranks_.min(left.size() > most ? left[most].position : past_the_end);
    // Each is an item's position, and then its value.
    Value parcels = Value::array();
    ranks_.agree([&] {
      for (; !left.empty() && left.front().position < horizon; left = left.subspan(1))
        parcels.push_back(Value::array({left.front().position, make(left.front())}));
    });
    const std::vector<std::string> others =
        ranks_.all_gather({ranks_.rank() == 0 ? "" : packed(parcels)});
    ranks_.on_first([&] {
      Value::array_t& all = parcels.get_ref<Value::array_t&>();
      for (std::size_t rank = 1; rank < others.size(); ++rank) {
        for (Value& parcel : unpacked(others[rank])) all.push_back(std::move(parcel));
      }
      std::ranges::sort(all, {}, [](const Value& parcel) { return parcel[0].get<Index>(); });
      for (Value& parcel : all) take(parcel[1]);
    });
  }
}

void NewItems::list(const std::function<Results(const NewItem&)>& ask, Reply& reply) const {
  for_each(
      [&](const NewItem& item) {
        Results results = ask(item);
        return Value::array({std::move(results.rows.at(0)), results.warnings});
      },
      [&](Value& made) {
        reply.rows.push_back(std::move(made[0]));
        reply.add({.warnings = made[1].get<std::vector<std::string>>()});
      });
}

}  // namespace blendspace::commands
