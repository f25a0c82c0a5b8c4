#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "cli/asking/commands.hpp"
#include "commands/asking/new_items.hpp"
#include "cli/asking/question.hpp"

namespace blendspace::cli {
namespace {

void run_classify(const Arguments& arguments, const Ranks& ranks) {
  const NewItems found(arguments, ranks);
  const bool is_indented = !arguments.has("json") && !arguments.has("header");
  found.print({"id", "categories.level", "categories.category", "categories.weight",
               "categories.label", "categories.parent", "labels"},
              [&](const NewItem& document) {
                const Answer<CategoryWeight> answer = found.model().ask(
                    ClassifyQuestion{document, top_of(arguments), arguments.has("closest")});
                Json rows = Json::array();
                Json labels = Json::array();
                for (const auto& [id, name, level, weight, parent, is_label] : answer.results) {
                  if (is_label) labels.push_back(id);
                  Json& row = rows.emplace_back(Json{
                      {"level", level}, {"category", id}, {"weight", weight}, {"label", name}});
                  if (is_indented) {
                    row["label"] = std::string(2 * (level - 1), ' ') + plain(name);
                  } else {
                    row["parent"] = parent ? Json(*parent) : Json();
                  }
                }
                Json row{{"id", document.label}, {"labels", labels}, {"categories", rows}};
                // A tree shows a single label well enough, as its heaviest leaf.
                if (is_indented && labels.size() < 2) row.erase("labels");
                if (is_indented && rows.empty()) row.erase("categories");
                return NewItems::Described{row, answer.warnings};
              });
}

}  // namespace

Command classify_command() {
  return {.name = "classify",
          .usage = "MODEL PATH...",
          .summary =
              "Give documents their categories, with a tree of weights.\nChildren add to their "
              "parents. A document that fits no category gets none. The model must\nhave been "
              "built from labelled documents.",
          .examples = {"blendspace classify indexed.h5 new.jsonl --top 5"},
          .flags = with_reading_flags(
              {{"top", "N", "how many categories for each document (default: 10)"},
               {"closest", "", "list the nearest categories even where none fits"},
               header_flag}),
          .launch = Launch::under_launcher,
          .run = run_classify};
}

}  // namespace blendspace::cli
