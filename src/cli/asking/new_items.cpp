#include "cli/asking/new_items.hpp"

#include "cli/asking/commands.hpp"
#include "core/log.hpp"
#include "core/strings.hpp"

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace blendspace::cli {

std::vector<Flag> with_reading_flags(std::vector<Flag> flags) {
  flags.push_back({"format", "FORMAT", "the format of the new files, as for build"});
  flags.push_back({"columns", "A,B,...", "their columns or JSON fields"});
  flags.push_back(
      {"vocabulary", "FILE", "their terms, for a bag of words (default: the model's file)"});
  flags.push_back(
      {"separator", "tab|comma|semicolon|bar|space", "what stands between their fields"});
  flags.push_back({"first-row", "header|data", "whether they have a header"});
  flags.push_back({"first-column", "names|data", "whether a table's first column names its rows"});
  return flags;
}

recipe::Reading reading_of(const query::Session& session, const Arguments& arguments,
                           std::vector<std::string> paths) {
  recipe::Reading reading = evaluate::reading_like(session, std::move(paths));
  for (const auto& option : recipe::reading_options()) {
    if (const auto value = arguments.value(option.name)) option.set(reading, *value);
  }
  return reading;
}

NewItems::NewItems(const Arguments& arguments) {
  ranks.agree([&] {
    session = std::make_unique<query::Session>(model_argument(arguments, 1, any_number));
    const recipe::Reading reading = reading_of(
        *session, arguments, {arguments.positional.begin() + 1, arguments.positional.end()});
    items = evaluate::read_new_items(*session, reading, ranks.rank(), ranks.size());
  });
}

void NewItems::print(const Arguments& arguments, const Columns& columns,
                     const std::function<Json(const query::NewItem&)>& describe) const {
  Json mine = Json::array();
  ranks.agree([&] {
    for (const query::NewItem& item : items) mine.push_back(describe(item));
  });
  const std::vector<std::string> parts = ranks.all_gather({json_line(mine)});
  const std::vector<std::string> warnings = ranks.all_gather(session->warnings);
  ranks.on_first([&] {
    for (const std::string& warning : warnings) log::warn(warning);
    Json results = Json::array();
    for (const std::string& part : parts) {
      for (const Json& row : Json::parse(part)) results.push_back(row);
    }
    const std::vector paths(arguments.positional.begin() + 1, arguments.positional.end());
    fmt::print("{}",
               arguments.has("json")
                   ? json_line({{"query", paths}, {"results", results}, {"warnings", warnings}})
                   : table_for(arguments, results, columns));
  });
}

}  // namespace blendspace::cli
