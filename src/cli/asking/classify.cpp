#include "cli/asking/commands.hpp"
#include "cli/asking/new_items.hpp"
#include "cli/asking/question.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <string>
#include <vector>

namespace blendspace::cli {
namespace {

/// The heaviest categories with all above them, each parent before its children.
Json tree_of(const model::CategoryTree& tree, const query::Vector& weights, Index top) {
  Best best(top);
  for (Index c = 0; c < std::ssize(weights); ++c) {
    if (weights[c] > 0) best.offer(c, weights[c]);
  }
  std::vector<Index> shown;
  for (const Scored& each : best.take()) {
    for (const Index c : tree.lineage(each.item)) {
      if (std::ranges::count(shown, c) == 0) shown.push_back(c);
    }
  }
  std::ranges::stable_sort(shown, std::greater(), [&](Index c) { return weights[c]; });
  Json rows = Json::array();
  std::set<Index> printed;
  const std::function<void(Index)> add_children = [&](Index parent) {
    for (const Index c : shown) {
      const bool is_child =
          parent < 0 ? tree.parents[c].empty() : std::ranges::count(tree.parents[c], parent) > 0;
      if (!is_child || !printed.insert(c).second) continue;
      rows.push_back({{"level", tree.levels[c]},
                      {"category", tree.ids[c]},
                      {"weight", weights[c]},
                      {"label", tree.names[c]},
                      {"parent", parent < 0 ? Json() : Json(tree.ids[parent])}});
      add_children(c);
    }
  };
  add_children(-1);
  return rows;
}

void run_classify(const Arguments& arguments) {
  const NewItems found(arguments);
  const query::Categories& categories = found.session->categories;
  const query::Placer placer(*found.session);
  found.print(arguments,
              {"id", "categories.level", "categories.category", "categories.weight",
               "categories.label", "categories.parent"},
              [&](const query::NewItem& document) {
                Json rows = tree_of(categories.tree(), categories.classify(placer.bag_of(document)),
                                    top_of(arguments));
                if (rows.empty())
                  found.session->warnings.push_back("the model knows no word of document " +
                                                    document.label);
                for (Json& row : rows) {
                  if (arguments.has("json") || arguments.has("header")) break;
                  row.erase("parent");
                  row["label"] =
                      std::string(2 * (row["level"].get<Index>() - 1), ' ') + plain(row["label"]);
                }
                return Json{{"id", document.label}, {"categories", rows}};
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
