#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "cli/asking/commands.hpp"
#include "cli/asking/new_items.hpp"
#include "cli/asking/question.hpp"

namespace blendspace::cli {
namespace {

void run_classify(const Arguments& arguments, const Ranks& ranks) {
  const NewItems found(arguments, ranks);
  const bool is_indented = !arguments.has("json") && !arguments.has("header");
  found.print(
      {"id", "categories.level", "categories.category", "categories.weight", "categories.label",
       "categories.parent"},
      [&](const NewItem& document) {
        const Answer<CategoryWeight> answer =
            found.model().ask(ClassifyQuestion{document, top_of(arguments)});
        Json rows = Json::array();
        for (const auto& [id, name, level, weight, parent] : answer.results) {
          Json& row = rows.emplace_back(
              Json{{"level", level}, {"category", id}, {"weight", weight}, {"label", name}});
          if (is_indented) {
            row["label"] = std::string(2 * (level - 1), ' ') + plain(name);
          } else {
            row["parent"] = parent ? Json(*parent) : Json();
          }
        }
        return NewItems::Described{{{"id", document.label}, {"categories", rows}}, answer.warnings};
      });
}

}  // namespace

Command classify_command() {
  return {.name = "classify",
          .usage = "MODEL PATH...",
          .summary =
              "Print each document's tree of category weights.\nChildren add to their parents. The "
              "model needs an --ontology.",
          .examples = {"blendspace classify indexed.h5 new.jsonl --top 5"},
          .flags = with_reading_flags(
              {{"top", "N", "how many categories for each document (default: 10)"}, header_flag}),
          .launch = Launch::under_launcher,
          .run = run_classify};
}

}  // namespace blendspace::cli
