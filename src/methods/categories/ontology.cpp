#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/strings.hpp"
#include "input/format.hpp"
#include "input/shard_reader.hpp"
#include "input/table.hpp"
#include "methods/categories/categories.hpp"
#include "text/labels.hpp"

namespace blendspace::methods {
namespace {

struct Category {
  std::string name;
  std::set<std::string> parents;
};

using CategoriesById = std::map<std::string, Category>;
/// A document's weight is passed to every category above its own, so work grows with these.
constexpr Index most_levels = 1'000;
constexpr std::size_t most_ancestors = 50'000'000;

Category& add(CategoriesById& categories, std::string_view id) {
  if (!text::is_utf8(id))
    throw input::BadLine("the line is not valid UTF-8; save the file as UTF-8");
  if (categories.size() > most_categories)
    fail<input::BadLine>("an ontology has at most {} categories; keep its top levels",
                         with_commas(most_categories));
  return categories[text::clean_label(id)];
}

void link(CategoriesById& categories, std::string_view child, std::string_view parent) {
  add(categories, parent);
  add(categories, child).parents.insert(text::clean_label(parent));
}

/// SKOS, SKOS-XL, the named classes of RDFS and OWL, and OBO's terms.
class SkosSink : public input::Sink {
 public:
  explicit SkosSink(CategoriesById& categories) : categories_(categories) {}

  void statement(const input::Term& start, std::string_view relation, const input::Term& end,
                 double weight) override {
    if (weight <= 0) return;
    const std::string_view name = text::short_relation(relation);
    if (name == "prefLabel" || name == "label" || name == "literalForm")
      return take_name(start.text, name, end);
    const bool is_upward = name == "broader" || name == "subClassOf" || name == "is_a";
    if (name == "type" && end.text.ends_with("core#Concept")) add(categories_, start.text);
    if (!is_upward && name != "narrower") return;
    // An unnamed class is a restriction or a union, which says something of a category and is none.
    const auto is_named = [&](const input::Term& term) {
      return name != "subClassOf" || !term.text.starts_with("_:");
    };
    if (!is_named(start) || !is_named(end) || start.text == end.text) {
      if (is_named(start) || is_named(end))
        add(categories_, is_named(start) ? start.text : end.text);
      ++left_out;
      return;
    }
    is_upward ? link(categories_, start.text, end.text) : link(categories_, end.text, start.text);
  }
  void assertion(std::string_view start, std::string_view relation, std::string_view end,
                 double weight, std::string_view language) override {
    statement({start}, relation, {end, input::Term::Kind::literal, language}, weight);
  }
  void alias(std::string_view id, std::string_view name) override {
    add(categories_, id);
    take_name(id, "prefLabel", {name, input::Term::Kind::literal});
  }
  void cell(std::string_view /*row*/, std::string_view /*column*/, double /*value*/) override {}
  void document(std::string_view /*id*/, std::string_view /*text*/,
                std::span<const std::string> /*categories*/) override {}

  void give_names() {
    for (const auto& [id, node] : label_nodes_) {
      if (const auto form = literal_forms_.find(node); form != literal_forms_.end())
        offer(names_, id, form->second);
    }
    for (auto& [id, category] : categories_) category.name = names_[id].second;
  }

  /// Links to unnamed classes, and from a class to itself.
  Index left_out = 0;

 private:
  /// With how much it is preferred, the lowest first.
  using Name = std::pair<int, std::string>;

  static void offer(std::map<std::string, Name>& names, const std::string& id, const Name& name) {
    Name& best = names.try_emplace(id, name).first->second;
    best = std::min(best, name);
  }

  void take_name(std::string_view id, std::string_view relation, const input::Term& name) {
    if (name.kind != input::Term::Kind::literal)
      return label_nodes_.push_back({text::clean_label(id), text::clean_label(name.text)});
    const std::string language = lower_ascii(name.language);
    const bool is_english = language.empty() || language == "en" || language.starts_with("en-");
    constexpr int foreign = 2;
    constexpr int not_preferred = 3;
    const int rank = (relation == "label" ? not_preferred : 0) + (is_english          ? 0
                                                                  : language == "mul" ? 1
                                                                                      : foreign);
    offer(relation == "literalForm" ? literal_forms_ : names_, text::clean_label(id),
          {rank, text::clean_label(name.text)});
  }

  CategoriesById& categories_;
  std::map<std::string, Name> names_;
  std::map<std::string, Name> literal_forms_;
  std::vector<std::pair<std::string, std::string>> label_nodes_;
};

bool has_statements(const input::Head& head) {
  using namespace input::formats;
  input::refuse_foreign_format(head);
  const recipe::Reading defaults;
  return std::ranges::any_of(std::array{&turtle, &ntriples, &rdf_xml, &obo},
                             [&](const input::Format* format) {
                               return format->recognises({head, defaults});
                             });
}

CategoriesById read_categories(const std::string& path) {
  CategoriesById categories;
  const input::Head head(path);
  if (has_statements(head)) {
    SkosSink sink(categories);
    input::read_alone({.paths = {path}}, sink);
    sink.give_names();
    if (sink.left_out > 0)
      log::note(
          fmt::format("{}: left out {} to an unnamed class, such as an OWL restriction, or to the "
                      "category itself",
                      path, counted(sink.left_out, "link")));
    return categories;
  }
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
  std::vector<Index> longest_chains(tree.size(), 1);
  for (std::size_t i = 0; i < ready.size(); ++i) {
    for (const Index child : children[ready[i]]) {
      longest_chains[child] = std::max(longest_chains[child], longest_chains[ready[i]] + 1);
      tree.levels[child] = std::min(tree.levels[child], tree.levels[ready[i]] + 1);
      if (--waiting[child] == 0) ready.push_back(child);
    }
  }
  if (ready.size() < tree.size()) refuse_cycle(tree, waiting, path);
  if (std::ranges::max(longest_chains) > most_levels)
    fail("the ontology {} has a chain of {} levels, and the limit is {}; keep its top levels", path,
         with_commas(std::ranges::max(longest_chains)), with_commas(most_levels));
  std::size_t ancestors = 0;
  for (Index c = 0; c < std::ssize(tree.ids); ++c) {
    if ((ancestors += tree.lineage(c).size()) > most_ancestors)
      fail(
          "the categories of {} have over {} ancestors between them, which is the limit; keep its "
          "top levels",
          path, with_commas(most_ancestors));
  }
}

}  // namespace

model::CategoryTree read_ontology(parallel::Comm comm, const std::string& path) {
  model::CategoryTree tree;
  comm.agree([&] {
    const CategoriesById categories = read_categories(path);
    if (categories.empty())
      fail(
          "the ontology {} has no categories; give rows of child, parent and label, SKOS, OWL or "
          "OBO",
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
    tree.index_names();
  });
  return tree;
}

}  // namespace blendspace::methods
