#include <algorithm>
#include <bit>
#include <map>

#include "core/error.hpp"
#include "evaluate/knowledge.hpp"
#include "evaluate/remarks.hpp"

namespace blendspace::evaluate {

namespace {

/// Some of the test triples, each asked with these sides open.
struct Part {
  std::span<const std::size_t> triples;
  std::vector<model::Side> sides{model::Side::start, model::Side::end};
};

/// Whether a filter lets the triple be asked with this side open.
bool is_asked(const Ranked& ranked, std::size_t triple, model::Side open) {
  return ranked.are_asked[triple][static_cast<std::size_t>(open)];
}

double count_questions(const Ranked& ranked, const Part& part, bool only_missed = false) {
  double count = 0;
  for (const std::size_t t : part.triples) {
    for (const model::Side open : part.sides) {
      const bool is_missed = std::isinf(ranked.ranks[t][static_cast<std::size_t>(open)]);
      if (is_asked(ranked, t, open) && (is_missed || !only_missed)) ++count;
    }
  }
  return count;
}

/// A triple's two questions are far from independent, so the triple is the unit of an interval.
template <class Measure>
std::vector<double> by_triple(Measure measure, const Ranked& ranked, const Part& part) {
  std::vector<double> values;
  values.reserve(part.triples.size());
  for (const std::size_t t : part.triples) {
    double sum = 0;
    double asked = 0;
    for (const model::Side open : part.sides) {
      if (!is_asked(ranked, t, open)) continue;
      sum += measure(ranked.ranks[t][static_cast<int>(open)]);
      ++asked;
    }
    if (asked > 0) values.push_back(sum / asked);
  }
  return values;
}

double count_misses(const Ranked& ranked, const Part& part) {
  return count_questions(ranked, part, true);
}

Figures figures_of(const Ranked& ranked, const std::optional<Ranked>& against, const Part& part) {
  Figures figures;
  Figures more;
  for (const RankMeasure& measure : rank_measures) {
    const std::string name = measure.name;
    std::vector<double> values = by_triple(measure.of, ranked, part);
    const Estimate own = estimate_mean(values);
    figures.emplace_back(name, own.mean);
    more.insert(more.end(), {{name + "_low", own.low}, {name + "_high", own.high}});
    if (!against) continue;
    const std::vector<double> others = by_triple(measure.of, *against, part);
    std::ranges::transform(values, others, values.begin(), std::minus());
    const Estimate gain = estimate_mean(values, -1);
    more.insert(more.end(), {{name + "_against", estimate_mean(others).mean},
                             {name + "_difference", gain.mean},
                             {name + "_difference_low", gain.low},
                             {name + "_difference_high", gain.high}});
  }
  const auto queries = count_questions(ranked, part);
  figures.insert(figures.end(),
                 {{"coverage", 1 - count_misses(ranked, part) / queries}, {"queries", queries}});
  figures.insert(figures.end(), more.begin(), more.end());
  return figures;
}

/// Sorts the triples by the assertions about the end that has fewer: 0, 1, 2 to 3, 4 to 7 and so
/// on.
std::map<int, std::vector<std::size_t>> by_lesser_degree(const graph::Graph& graph,
                                                         std::span<const FoundTriple> test,
                                                         std::span<const std::size_t> triples) {
  std::map<int, std::vector<std::size_t>> groups;
  for (const std::size_t t : triples) {
    const Index lesser =
        std::min(graph.stated_degree(test[t].start), graph.stated_degree(test[t].end));
    groups[std::bit_width(static_cast<std::uint64_t>(lesser))].push_back(t);
  }
  return groups;
}

std::string degree_range(int bits) {
  return bits <= 1 ? std::to_string(bits)
                   : fmt::format("{}-{}", Index{1} << (bits - 1), (Index{1} << bits) - 1);
}

/// A relation is taken for the inverse of another if it runs against this share of its triples.
constexpr double least_inverse_share = 0.1;
/// How many of a relation's assertions in the model are looked at.
constexpr std::size_t most_sampled = 500;

/// The relations that the model asserts from the triple's end to its start.
std::vector<int> relations_against(const graph::Graph& graph, Triple triple) {
  const bool from_end = graph.degree(triple.end) <= graph.degree(triple.start);
  std::vector<int> found;
  graph.for_each_stated_run(from_end ? triple.end : triple.start, [&](const graph::Run& run) {
    if (is_forwards(run.slot) == from_end && run.has(from_end ? triple.start : triple.end))
      found.push_back(static_cast<int>(relation_of(run.slot)));
  });
  return found;
}

/// The share of the model's assertions of `relation` that `inverse` runs against.
double share_in_model(const query::Session& session, Relation relation, Relation inverse) {
  const std::span<const model::Feature> starts = session.features.of(forwards(relation));
  const std::size_t count = std::min(most_sampled, starts.size());
  double against = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const auto start = static_cast<Concept>(starts[i * starts.size() / count].named);
    const std::span<const Concept> ends = session.graph->run(start, forwards(relation)).ends;
    if (!ends.empty() && session.graph->has({ends[i % ends.size()], inverse, start})) ++against;
  }
  return against / static_cast<double>(std::max<std::size_t>(count, 1));
}

/// How many of the true triples can be read off the model backwards: it asserts their mirror, which
/// has the same relation and the ends swapped, or the same under an inverse relation. Which
/// relations are inverses shows in how often they come together so.
Index count_mirrored(const query::Session& session, std::span<const FoundTriple> test) {
  std::vector<std::vector<int>> against(test.size());
  std::map<int, double> tested;
  std::map<std::pair<int, int>, double> met;
  for (std::size_t t = 0; t < test.size(); ++t) {
    if (test[t].value <= 0 || !test[t].is_whole() || test[t].start == test[t].end) continue;
    tested[test[t].relation] += 1;
    against[t] = relations_against(session.known_graph(), test[t].numbers());
    for (const int inverse : against[t]) met[{test[t].relation, inverse}] += 1;
  }
  std::erase_if(met, [&](const auto& entry) {
    const auto [relation, inverse] = entry.first;
    return relation != inverse && entry.second < least_inverse_share * tested[relation] &&
           share_in_model(session, relation, inverse) < least_inverse_share;
  });
  Index count = 0;
  for (std::size_t t = 0; t < test.size(); ++t) {
    const auto is_inverse = [&](int inverse) { return met.contains({test[t].relation, inverse}); };
    count += std::ranges::any_of(against[t], is_inverse) ? 1 : 0;
  }
  return count;
}

/// Returns how many of the true triples the model holds.
double remark_on_model(query::Session& session, const std::vector<FoundTriple>& test,
                       const Ranked& ranked, std::span<const std::size_t> triples) {
  const auto count = static_cast<double>(triples.size());
  remark(session, count_misses(ranked, {triples}), count_questions(ranked, {triples}),
         "questions, two for each triple, have a concept or relation that the model lacks, and "
         "count as misses");
  const auto held =
      std::ranges::count_if(triples, [&](std::size_t t) { return is_held(session, test[t]); });
  return remark_on_overlap(session, static_cast<double>(held), count, "triples");
}

}  // namespace

Evaluation links(query::Session& session, const LinkTest& link_test) {
  const std::vector<FoundTriple> test = look_up(session, link_test.test);
  std::vector<std::size_t> true_triples;
  std::map<std::string, std::vector<std::size_t>> by_relation;
  for (std::size_t t = 0; t < test.size(); ++t) {
    if (test[t].value <= 0) continue;
    if (!session.may_answer(test[t].start) && !session.may_answer(test[t].end)) continue;
    true_triples.push_back(t);
    by_relation[test[t].relation < 0 ? link_test.test[t].relation
                                     : session.model.relations[test[t].relation]]
        .push_back(t);
  }
  if (true_triples.empty())
    fail("the file has no true triples to rank; check its fourth column{}",
         session.among ? ", and that the filter allows an end of some" : "");

  const Ranked ranked =
      rank_triples(session, test, look_up(session, link_test.known), link_test.basis);
  const double overlap = remark_on_model(session, test, ranked, true_triples);
  const double mirrored =
      remark(session, static_cast<double>(count_mirrored(session, test)),
             static_cast<double>(true_triples.size()),
             "triples are mirrored: the model holds them the other way round, or under an inverse "
             "relation, which makes them easy; `blendspace split` cuts data so that none is");
  std::optional<Ranked> against;
  if (query::Session* other = link_test.against) {
    const std::vector<FoundTriple> its_test = look_up(*other, link_test.test);
    against = rank_triples(*other, its_test, look_up(*other, link_test.known), query::Basis::all);
    against->are_asked = ranked.are_asked;
    remark_on_model(*other, its_test, *against, true_triples);
    for (const std::string& warning : other->warnings)
      session.warnings.push_back("--against: " + warning);
  }

  Evaluation figures{figures_of(ranked, against, {true_triples})};
  const auto rows = static_cast<double>(test.size());
  figures.figures.insert(
      figures.figures.end(),
      {{"left_out", remark(session, rows - static_cast<double>(true_triples.size()), rows,
                           session.among ? "triples have a weight of 0 or less, or no end that the "
                                           "filter allows, and are left out"
                                         : "triples have a weight of 0 or less, and are left out")},
       {"overlap", overlap},
       {"candidates", static_cast<double>(ranked.candidates)},
       {"mirrored", mirrored}});
  for (const auto& [relation, triples] : by_relation)
    figures.by_relation[relation] = figures_of(ranked, against, {triples});
  for (const auto& [name, open] :
       {std::pair("start", model::Side::start), std::pair("end", model::Side::end)}) {
    if (const Part part{true_triples, {open}}; count_questions(ranked, part) > 0)
      figures.by_direction.emplace_back(name, figures_of(ranked, against, part));
  }
  for (const auto& [bits, triples] : by_lesser_degree(session.known_graph(), test, true_triples))
    figures.by_degree.emplace_back(degree_range(bits), figures_of(ranked, against, {triples}));
  return figures;
}

}  // namespace blendspace::evaluate
