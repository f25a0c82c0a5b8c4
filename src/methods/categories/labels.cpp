#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/strings.hpp"
#include "methods/categories/categories.hpp"
#include "parallel/join.hpp"

namespace blendspace::methods {
namespace {

/// Each 16 categories cost a solve. More labels than this are likelier to be tags or names, so the
/// user must ask.
constexpr Index most_unasked_labels = 5'000;

/// Collective. Each label on one rank.
std::vector<std::string> distinct_labels(parallel::Comm comm, const StringPairs& training) {
  std::set<std::string> met;
  for (std::size_t d = 0; d < training.size(); ++d) {
    for (std::string& label : split(training.values[d], '\t')) met.insert(std::move(label));
  }
  met.erase("");
  StringPairs offers;
  for (const std::string& label : met) offers.push_back(label, "");
  std::vector<std::string> owned;
  parallel::for_each_key(
      comm, offers, [&](std::string_view label, auto /*repeats*/) { owned.emplace_back(label); });
  return owned;
}

}  // namespace

std::optional<model::CategoryTree> categories_to_train(parallel::Comm comm,
                                                       const recipe::Recipe& recipe,
                                                       const StringPairs& training) {
  if (recipe.has_ontology_file()) return read_ontology(comm, recipe.ontology);
  const bool is_asked = recipe.ontology == recipe::ontology_of_labels || !recipe.train.empty();
  if (!is_asked && !comm.any(training.size() > 0)) return std::nullopt;
  const std::vector<std::string> owned = distinct_labels(comm, training);
  const Index count = comm.sum(std::ssize(owned));
  if (is_asked && count == 0)
    fail("no training document has a label; give documents a `label` or `labels`");
  if (is_asked && count > static_cast<Index>(most_categories))
    fail("the documents have {} labels, and the limit is {}; give an --ontology with fewer",
         with_commas(count), with_commas(most_categories));
  if (!is_asked && (count < 2 || count > most_unasked_labels)) {
    log::note(fmt::format(
        "the documents have {}, so no categoriser is trained; --ontology labels would train one",
        counted(count, "distinct label")));
    return std::nullopt;
  }
  model::CategoryTree tree{.ids = comm.all_gather(owned)};
  std::ranges::sort(tree.ids);
  tree.names = tree.ids;
  tree.parents.resize(count);
  tree.levels.assign(count, 1);
  tree.index_names();
  log::note(fmt::format("the documents' {} train a categoriser; --ontology none would spare that",
                        counted(count, "label")));
  return tree;
}

}  // namespace blendspace::methods
