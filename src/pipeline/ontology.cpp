#include "pipeline/ontology.hpp"

#include "core/error.hpp"
#include "core/log.hpp"
#include "ingest/shards.hpp"
#include "input/table.hpp"
#include "text/labels.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace blendspace::pipeline {
namespace {

struct Category {
  std::string name;
  std::set<std::string> parents;
};

using Categories = std::map<std::string, Category>;
constexpr std::size_t most_categories = 1'000'000;

Category& add(Categories& categories, std::string_view id) {
  if (!text::is_utf8(id))
    throw input::BadLine("the line is not valid UTF-8; save the file as UTF-8");
  if (categories.size() > most_categories)
    fail<input::BadLine>("an ontology has at most {} categories; keep its top levels",
                         with_commas(most_categories));
  return categories[text::clean_label(id)];
}

void link(Categories& categories, std::string_view child, std::string_view parent) {
  add(categories, parent);
  add(categories, child).parents.insert(text::clean_label(parent));
}

class SkosSink : public ingest::Sink {
 public:
  explicit SkosSink(Categories& categories) : categories_(categories) {}

  void assertion(std::string_view start, std::string_view relation, std::string_view end,
                 double /*weight*/, std::string_view language) override {
    const std::string_view name = text::short_relation(relation);
    if (name == "broader" || name == "subClassOf") link(categories_, start, end);
    if (name == "narrower") link(categories_, end, start);
    if (name == "type" && end.ends_with("core#Concept")) add(categories_, start);
    if (name != "prefLabel" && name != "label") return;
    const std::pair preference(
        (name == "label" ? 2 : 0) + (language.empty() || language.starts_with("en") ? 0 : 1),
        text::clean_label(end));
    const auto known = names_.try_emplace(text::clean_label(start), preference).first;
    known->second = std::min(known->second, preference);
  }
  void cell(std::string_view /*row*/, std::string_view /*column*/, double /*value*/) override {}
  void document(std::string_view /*id*/, std::string_view /*text*/,
                std::span<const std::string> /*categories*/) override {}

  void give_names() {
    for (auto& [id, category] : categories_) category.name = names_[id].second;
  }

 private:
  Categories& categories_;
  std::map<std::string, std::pair<int, std::string>> names_;
};

Categories read_categories(const std::string& path) {
  Categories categories;
  const input::Head head(path);
  const std::string_view first = head.first_content();
  if (head.extension == ".ttl" || head.extension == ".nt" || head.extension == ".nq" ||
      first.starts_with("@prefix")) {
    SkosSink sink(categories);
    ingest::read_alone({.paths = {path}}, sink);
    sink.give_names();
    return categories;
  }
  if (first.starts_with("<?xml")) fail("{} is XML; save the ontology as Turtle or N-Triples", path);
  input::for_each_row(
      path, {{"child id category code"}, {"parent broader", false}, {"label name title", false}},
      [&](const input::Table& row) {
        if (row.field(0).empty()) throw input::BadLine("the child is missing; add it");
        if (!text::is_utf8(row.field(2)))
          throw input::BadLine("the label is not valid UTF-8; save the file as UTF-8");
        Category& category = add(categories, row.field(0));
        if (category.name.empty()) category.name = text::clean_label(row.field(2));
        if (!row.field(1).empty()) link(categories, row.field(0), row.field(1));
      });
  return categories;
}

/// `waiting` counts each category's parents that have no level, so following those must loop.
[[noreturn]] void refuse_cycle(const model::CategoryTree& tree,
                               const std::vector<std::size_t>& waiting, const std::string& path) {
  const auto next = [&](Index c) {
    return *std::ranges::find_if(tree.parents[c],
                                 [&](Index parent) { return waiting[parent] > 0; });
  };
  Index first =
      std::ranges::find_if(waiting, [](std::size_t count) { return count > 0; }) - waiting.begin();
  for (std::size_t step = 0; step < tree.size(); ++step) first = next(first);
  std::string cycle = tree.ids[first];
  for (Index c = next(first); c != first && cycle.size() < 2000; c = next(c))
    cycle += " -> " + tree.ids[c];
  fail("the ontology {} has a cycle: {} -> {}; remove one of these links", path, cycle,
       tree.ids[first]);
}

void set_levels(model::CategoryTree& tree, const std::string& path) {
  std::vector<std::vector<Index>> children(tree.size());
  std::vector<std::size_t> waiting;
  std::vector<Index> ready;
  for (Index c = 0; c < std::ssize(tree.ids); ++c) {
    for (const Index parent : tree.parents[c]) children[parent].push_back(c);
    if (waiting.emplace_back(tree.parents[c].size()) == 0) ready.push_back(c);
    tree.levels.push_back(tree.parents[c].empty() ? 1 : std::ssize(tree.ids));
  }
  for (std::size_t i = 0; i < ready.size(); ++i) {
    for (const Index child : children[ready[i]]) {
      tree.levels[child] = std::min(tree.levels[child], tree.levels[ready[i]] + 1);
      if (--waiting[child] == 0) ready.push_back(child);
    }
  }
  if (ready.size() < tree.size()) refuse_cycle(tree, waiting, path);
}

}  // namespace

model::CategoryTree read_ontology(parallel::Comm comm, const std::string& path) {
  model::CategoryTree tree;
  comm.agree([&] {
    const Categories categories = read_categories(path);
    if (categories.empty())
      fail("the ontology {} has no categories; give rows of child, parent and label, or SKOS",
           path);
    for (const auto& [id, category] : categories) {
      tree.ids.push_back(id);
      tree.names.push_back(category.name.empty() ? id : category.name);
    }
    for (const auto& [id, category] : categories) {
      std::vector<Index>& parents = tree.parents.emplace_back();
      for (const std::string& parent : category.parents) parents.push_back(tree.find(parent));
    }
    set_levels(tree, path);
  });
  return tree;
}

}  // namespace blendspace::pipeline
