#include "evaluate/text.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/strings.hpp"
#include "evaluate/new_items.hpp"
#include "input/table.hpp"
#include "text/labels.hpp"

namespace blendspace::evaluate {
namespace {

std::map<std::string, std::set<std::string>> read_relevant(const std::string& path) {
  std::map<std::string, std::set<std::string>> relevant;
  bool has_data = false;
  input::for_each_line(path, [&](std::string_view line, Index /*number*/) {
    std::string spaced(line);
    if (words_of(line).size() == 1)
      std::ranges::replace_if(
          spaced, [](char c) { return c == ',' || c == ';'; }, ' ');
    const std::vector<std::string_view> words = words_of(spaced);
    if (words.empty() || words[0].starts_with('#')) return;
    const auto grade =
        words.size() == 3 || words.size() == 4 ? parse_number(words.back()) : std::nullopt;
    // A header or a title may stand above the judgements.
    if (!grade && has_data)
      throw input::BadLine(
          "expected a query, an optional 0, a document and its relevance; correct the line");
    has_data |= grade.has_value();
    if (grade > 0) relevant[std::string(words[0])].emplace(words[words.size() - 2]);
  });
  return relevant;
}

/// The categories at `level` that a label lies under.
std::vector<Index> at_level(const model::CategoryTree& tree, Index label, Index level) {
  std::vector<Index> found = tree.lineage(label);
  std::erase_if(found, [&](Index c) { return tree.levels[c] != level; });
  return found;
}

}  // namespace

std::vector<std::pair<std::string, std::string>> read_queries(const std::string& path) {
  std::vector<std::pair<std::string, std::string>> queries;
  input::for_each_row(
      path, {{"id qid queryid topic number"}, {"text query title question"}},
      [&](const input::Table& row) { queries.emplace_back(row.field(0), row.field(1)); });
  return queries;
}

Figures retrieval(query::Session& session, const std::string& queries, const std::string& qrels,
                  query::SearchOptions options) {
  const auto relevant = read_relevant(qrels);
  options.top = std::ssize(session.corpus.documents().items);
  double judged = 0;
  double answered = 0;
  double precisions = 0;
  double early = 0;
  for (const auto& [id, text] : read_queries(queries)) {
    const auto wanted = relevant.find(id);
    if (wanted == relevant.end()) continue;
    ++judged;
    if (session.corpus.analyse(text).counts.empty()) continue;
    ++answered;
    double rank = 0;
    double hits = 0;
    for (const query::Scored& found : query::search(session, text, options)) {
      ++rank;
      if (!wanted->second.contains(session.model.label(found.item))) continue;
      precisions += ++hits / rank / static_cast<double>(wanted->second.size());
      early += rank <= 10 ? 0.1 : 0;
    }
  }
  session.warnings.clear();
  if (judged == 0)
    fail("no query of {} has a relevant document in {}; check that their ids agree", queries,
         qrels);
  return {{"map", precisions / judged},
          {"precision10", early / judged},
          {"coverage", answered / judged},
          {"queries", judged}};
}

Figures perplexity(const query::Session& session, const recipe::Reading& documents) {
  if (!session.model.has_topics())
    fail("perplexity needs a topic model; build with --method lda or plsa");
  const query::Folder folder(session);
  double logarithms = 0;
  double predicted = 0;
  double known_terms = 0;
  double unknown_terms = 0;
  for (const query::NewItem& document : read_new_items(session, documents)) {
    const query::Bag bag = folder.bag_of(document);
    std::array<std::map<query::Item, double>, 2> halves;
    double seen = 0;
    for (const auto& [row, count] : bag.counts) {
      const double second = std::min(count, std::floor((seen + count) / 2) - std::floor(seen / 2));
      if (count > second) halves[0][row] = count - second;
      if (second > 0) halves[1][row] = second;
      seen += count;
    }
    const query::Vector proportions = folder.topic_proportions(halves[0]);
    for (const auto& [row, count] : halves[1]) {
      logarithms +=
          count * std::log(std::max(1e-30, query::dot(session.model.factor(row), proportions)));
      predicted += count;
    }
    known_terms += static_cast<double>(bag.counts.size());
    unknown_terms += static_cast<double>(bag.unknown.size());
  }
  if (predicted == 0)
    fail("no document of {} has two tokens that the model knows; check --vocabulary and --format",
         documents.paths.at(0));
  return {{"perplexity", std::exp(-logarithms / predicted)},
          {"coverage", known_terms / (known_terms + unknown_terms)},
          {"tokens", predicted}};
}

Figures classification(query::Session& session, const recipe::Reading& documents,
                       std::optional<Index> level) {
  const model::CategoryTree& tree = session.categories.tree();
  const query::Folder folder(session);
  double count = 0;
  double answered = 0;
  double top1 = 0;
  double top5 = 0;
  Index foreign = 0;
  const Index deepest = session.model.recipe.depth.value_or(std::ranges::max(tree.levels));
  if (level > deepest)
    fail<UsageError>("--level {} is below the model's categories, which have {} levels",
                     level.value_or(0), deepest);
  for (const query::NewItem& document : read_new_items(session, documents)) {
    if (document.categories.empty()) continue;
    const Index label = tree.find(text::clean_label(document.categories.front()));
    // A label above the level says nothing about it.
    const Index wanted = label < 0 ? 0 : std::min(tree.levels[label], level.value_or(deepest));
    if (label >= 0 && level > wanted) continue;
    ++count;
    foreign += label < 0 ? 1 : 0;
    if (label < 0) continue;
    query::Vector weights = session.categories.classify(folder.bag_of(document));
    float best = 0;
    for (const Index c : at_level(tree, label, wanted))
      best = std::max(best, std::exchange(weights[c], query::no_score));
    for (std::size_t c = 0; c < weights.size(); ++c) {
      if (tree.levels[c] != wanted) weights[c] = query::no_score;
    }
    if (best == 0) continue;
    const double rank = tie_aware_rank(weights, best);
    ++answered;
    top1 += rank <= 1 ? 1 : 0;
    top5 += rank <= 5 ? 1 : 0;
  }
  if (count == 0)
    fail("no document of {} has a label at that level; give them `label` or `labels`",
         documents.paths.at(0));
  if (foreign > 0)
    session.warnings.push_back(
        fmt::format("{} documents have a label that the ontology lacks, and count as misses",
                    with_commas(foreign)));
  return {{"top1", top1 / count},
          {"top5", top5 / count},
          {"coverage", answered / count},
          {"documents", count}};
}

}  // namespace blendspace::evaluate
