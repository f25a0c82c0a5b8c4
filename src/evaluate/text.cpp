#include "evaluate/text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <set>
#include <unordered_set>

#include "core/error.hpp"
#include "core/random.hpp"
#include "evaluate/new_items.hpp"
#include "evaluate/remarks.hpp"
#include "text/labels.hpp"

namespace blendspace::evaluate {
namespace {

/// Recognises the documents that a model was built from by their counts, whatever their ids.
class KnownDocuments {
 public:
  /// Of the sources for which `counts` holds.
  KnownDocuments(const model::StoredModel& model,
                 const std::function<bool(const model::SourceSummary&)>& counts) {
    for (std::size_t s = 0; s < model.description.sources.size() && model.has_cells; ++s) {
      const model::StoredBlock& block = model.blocks[s];
      if (model.description.sources[s].content != model::Content::documents ||
          !counts(model.description.sources[s]))
        continue;
      for (Index place = 0; place < block.columns.size(); ++place) {
        std::uint64_t sum = 0;
        for (Index i = block.starts[place], end = block.starts[place + 1]; i < end; ++i)
          sum += code(block.rows[i], block.values[i]);
        sums_.insert(sum);
      }
    }
  }

  bool has(const query::Bag& bag) const {
    std::uint64_t sum = 0;
    for (const auto& [row, count] : bag.counts) sum += code(row, count);
    return !bag.counts.empty() && sums_.contains(sum);
  }

 private:
  static std::uint64_t code(Index row, double count) {
    return mix(row, std::bit_cast<std::uint64_t>(count));
  }

  std::unordered_set<std::uint64_t> sums_;
};

/// The categories that count as right for a document.
struct Answers {
  std::map<Index, std::vector<Index>> by_level;
  bool has_foreign_label = false;
  /// The ids of all those, and the labels that the ontology lacks.
  std::set<std::string> ids;
};

/// The categories that stand for a label at the level that is judged.
std::vector<Index> at_level(const model::CategoryTree& tree, Index label,
                            std::optional<Index> level, Index deepest) {
  // A label above the level says nothing about it.
  if (level > tree.levels[label]) return {};
  const Index wanted = std::min(tree.levels[label], level.value_or(deepest));
  std::vector<Index> found = tree.lineage(label);
  std::erase_if(found, [&](Index c) { return tree.levels[c] != wanted; });
  return found;
}

Answers answers_for(const model::CategoryTree& tree, const NewItem& document,
                    std::optional<Index> level, Index deepest, bool first_label) {
  std::vector<std::string> labels;
  for (const std::string& field : document.categories)
    std::ranges::copy(tree.labels_in(field), std::back_inserter(labels));
  if (first_label && !labels.empty()) labels.resize(1);
  Answers answers;
  for (const std::string& written : labels) {
    const Index label = tree.find(text::clean_label(written));
    if (label < 0) {
      answers.has_foreign_label = true;
      answers.ids.insert(written);
      continue;
    }
    for (const Index c : at_level(tree, label, level, deepest)) {
      answers.by_level[tree.levels[c]].push_back(c);
      answers.ids.insert(tree.ids[c]);
    }
  }
  return answers;
}

/// The best rank that a right category has among the wrong ones of its level; none if all weigh 0.
std::optional<double> best_rank(const model::CategoryTree& tree, const query::Vector& weights,
                                const Answers& answers) {
  std::optional<double> best;
  for (const auto& [level, right] : answers.by_level) {
    query::Vector others = weights;
    float weight = 0;
    for (const Index c : right) {
      weight = std::max(weight, weights[c]);
      others[c] = query::no_score;
    }
    for (std::size_t c = 0; c < others.size(); ++c) {
      if (tree.levels[c] != level) others[c] = query::no_score;
    }
    if (const double rank = tie_aware_rank(others, weight); weight > 0)
      best = std::min(best.value_or(rank), rank);
  }
  return best;
}

}  // namespace

double Completion::add(const query::Session& session, const query::Bag& document) {
  std::array<std::map<query::Item, double>, 2> halves;
  double seen = 0;
  for (const auto& [row, tokens] : document.counts) {
    const double second = std::min(tokens, std::floor((seen + tokens) / 2) - std::floor(seen / 2));
    if (tokens > second) halves[0][row] = tokens - second;
    if (second > 0) halves[1][row] = second;
    seen += tokens;
  }
  const query::Vector proportions = session.placer.topic_proportions(halves[0]);
  const double before = predicted;
  for (const auto& [row, tokens] : halves[1]) {
    logarithms +=
        tokens * std::log(std::max(1e-30, query::dot(session.model.factor(row), proportions)));
    predicted += tokens;
  }
  return predicted - before;
}

Figures perplexity(query::Session& session, const recipe::Reading& documents) {
  if (!session.model.has_topics())
    fail("perplexity needs a topic model; build with --method lda or plsa");
  const KnownDocuments known(session.model,
                             [](const model::SourceSummary& /*source*/) { return true; });
  Completion completion;
  double known_terms = 0;
  double unknown_terms = 0;
  double count = 0;
  double too_short = 0;
  double seen_before = 0;
  for (const NewItem& document : read_new_items(session, documents)) {
    const query::Bag bag = session.placer.bag_of(document);
    too_short += completion.add(session, bag) == 0 ? 1 : 0;
    known_terms += static_cast<double>(bag.counts.size());
    unknown_terms += static_cast<double>(bag.unknown.size());
    ++count;
    seen_before += known.has(bag) ? 1 : 0;
  }
  if (completion.predicted == 0)
    fail("no document of {} has two tokens that the model knows; check --vocabulary and --format",
         documents.paths.at(0));
  remark(session, unknown_terms, known_terms + unknown_terms,
         "of the documents' terms are unknown to the model, and are left out");
  Figures figures{
      {"perplexity", completion.perplexity()},
      {"coverage", known_terms / (known_terms + unknown_terms)},
      {"tokens", completion.predicted},
      {"left_out", remark(session, too_short, count,
                          "documents have fewer than two known tokens, and are left out")}};
  if (session.model.has_cells)
    figures.emplace_back("overlap", remark_on_overlap(session, seen_before, count, "documents"));
  return figures;
}

Figures classification(query::Session& session, const recipe::Reading& documents,
                       std::optional<Index> level, bool first_label) {
  const model::CategoryTree& tree = session.categories.tree();
  const recipe::Recipe& recipe = session.model.recipe;
  const Index deepest = recipe.depth.value_or(std::ranges::max(tree.levels));
  if (level > deepest)
    fail<UsageError>("--level {} is below the model's categories, which have {} levels",
                     level.value_or(0), deepest);
  const KnownDocuments trained_on(session.model, [&](const model::SourceSummary& source) {
    return recipe.train.empty() || recipe.train == source.name;
  });
  const std::vector<NewItem> items = read_new_items(session, documents);
  std::set<Index> levels;
  double count = 0;
  double answered = 0;
  double top1 = 0;
  double top5 = 0;
  double foreign = 0;
  double unassigned = 0;
  LabelTally tally;
  double seen_before = 0;
  for (const NewItem& document : items) {
    const Answers answers = answers_for(tree, document, level, deepest, first_label);
    if (answers.by_level.empty() && !answers.has_foreign_label) continue;
    ++count;
    foreign += answers.by_level.empty() ? 1 : 0;
    for (const auto& [each, right] : answers.by_level) levels.insert(each);
    const query::Bag bag = session.placer.bag_of(document);
    seen_before += trained_on.has(bag) ? 1 : 0;
    const query::Classified found = session.categories.classify(bag);
    unassigned += found.labels.empty() ? 1 : 0;
    std::set<std::string> given;
    for (const Index label : found.labels) {
      for (const Index c : at_level(tree, label, level, deepest)) given.insert(tree.ids[c]);
      if (first_label) break;
    }
    tally.add(given, answers.ids);
    const std::optional<double> rank = best_rank(tree, found.weights, answers);
    if (!rank) continue;
    ++answered;
    top1 += *rank <= 1 ? 1 : 0;
    top5 += *rank <= 5 ? 1 : 0;
  }
  if (count == 0)
    fail("no document of {} has a label at that level; give them `label` or `labels`",
         documents.paths.at(0));

  const auto all = static_cast<double>(items.size());
  remark(session, foreign, count,
         "documents have a label that the ontology lacks, and count as misses");
  remark(session, count - answered - foreign, count,
         "documents have no known word, or no label that was trained, and count as misses");
  Figures figures{
      {"top1", top1 / count},
      {"top5", top5 / count},
      {"coverage", answered / count},
      {"documents", count},
      {"left_out", remark(session, all - count, all,
                          "documents have no label at that level, and are left out")},
      {"candidates", static_cast<double>(std::ranges::count_if(
                         tree.levels, [&](Index each) { return levels.contains(each); }))}};
  if (session.model.has_cells)
    figures.emplace_back("overlap", remark_on_overlap(session, seen_before, count, "documents"));
  figures.insert(figures.end(), {{"micro_f1", tally.micro_f1()},
                                 {"macro_f1", tally.macro_f1()},
                                 {"unassigned", unassigned / count}});
  return figures;
}

}  // namespace blendspace::evaluate
