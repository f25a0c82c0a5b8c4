#include "predict/predictor.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/schema.hpp"

namespace blendspace::predict {

namespace schema = model::schema::learned;

namespace {

Standing standing_of(const graph::Graph& graph, Triple triple) {
  if (graph.has(triple)) return Standing::known;
  const Posed posed(triple, graph.quicker_side(triple));
  bool is_linked = false;
  graph.for_each_stated_run(posed.named,
                            [&](const graph::Run& run) { is_linked |= run.has(posed.answer); });
  return is_linked ? Standing::linked : Standing::missing;
}

}  // namespace

Rankers Rankers::load(const model::File& file) {
  Rankers loaded;
  if (file.has(schema::full_ranker)) {
    loaded.full_ranker = Ranker::load(file, schema::full_ranker);
    loaded.graph_ranker = Ranker::load(file, schema::graph_ranker);
  }
  const model::Mapped<Calibration, float> stored(file, schema::calibration);
  if (stored.size() != bases.size()) file.fail_damaged(schema::calibration);
  std::copy(stored.begin(), stored.end(), loaded.calibrations.begin());
  if (!file.has(schema::confidence)) return loaded;
  const model::Mapped<ConfidenceCurve::Point, float> points(file, schema::confidence);
  const std::size_t each = points.size() / bases.size();
  if (each == 0) file.fail_damaged(schema::confidence);
  for (std::size_t b = 0; b < bases.size(); ++b)
    loaded.curves[b].points.assign(points.data() + b * each, points.data() + (b + 1) * each);
  return loaded;
}

std::vector<std::vector<Scored>> Predictor::answer(std::vector<Question> questions,
                                                   Basis basis) const {
  for (Question& question : questions)
    question = with_possible_answers(std::move(question), known, basis);
  std::vector<std::vector<Scored>> lists = basis == Basis::graph
                                               ? std::vector<std::vector<Scored>>(questions.size())
                                               : known.factors.best(questions);
  for (std::size_t q = 0; q < questions.size(); ++q) {
    const Question& question = questions[q];
    if (basis != Basis::factors) {
      lists[q] = with_examiner(basis, [&](Examiner& examiner) {
        examiner.ask(question.named, question.slot, question.most_work);
        const std::vector<Concept> answers = answers_of(examiner.shortlist(question, lists[q]));
        const std::vector<float> scores =
            rankers.ranker(basis).scores(relation_of(question.slot), examiner.examine(answers));
        std::vector<Scored> scored;
        for (std::size_t a = 0; a < answers.size(); ++a) scored.push_back({answers[a], scores[a]});
        return scored;
      });
    }
    for (Scored& each : lists[q])
      each.score +=
          known.doubt(triple_of(question.named, question.slot, static_cast<Concept>(each.item)));
    std::ranges::stable_sort(lists[q], std::greater(), &Scored::score);
  }
  return lists;
}

std::vector<model::Side> Predictor::sides_of(Triple triple, std::optional<model::Side> open) const {
  using model::Side;
  if (known.is_learned()) return {known.has_graph() ? known.graph.quicker_side(triple) : Side::end};
  if (open || known.is_classic()) return {open.value_or(Side::end)};
  return {Side::end, Side::start};
}

float Predictor::factor_score(Triple triple, std::span<const model::Side> sides) const {
  float sum = 0;
  for (const model::Side open : sides) {
    // Embeddings must round alike with a graph and without.
    const bool from_start = open == model::Side::end || known.is_learned();
    sum += known.factors
               .scores(from_start ? triple.start : triple.end,
                       from_start ? forwards(triple.relation) : backwards(triple.relation),
                       std::array{from_start ? triple.end : triple.start})
               .front();
  }
  return sum / static_cast<float>(sides.size());
}

float Predictor::score(Triple triple, Basis basis, std::optional<model::Side> open) const {
  if (known.is_denied(triple)) return denied_score;
  const std::vector<model::Side> sides = sides_of(triple, open);
  if (basis == Basis::factors) return factor_score(triple, sides) + known.doubt(triple);
  float sum = 0;
  for (const model::Side side : sides) {
    const Evidence evidence =
        with_examiner(basis, [&](Examiner& examiner) { return examiner.examine(triple, side); });
    sum += rankers.ranker(basis).scores(triple.relation, {&evidence, 1}).front();
  }
  return sum / static_cast<float>(sides.size()) + known.doubt(triple);
}

Verdict Predictor::verdict_on(Triple triple, float score, Basis basis) const {
  // The rest bears only on a confidence.
  if (basis == Basis::factors || !known.is_learned()) return {score};
  const graph::Graph& graph = known.graph;
  return {.score = score,
          .log_degrees = static_cast<float>(std::log1p(graph.stated_degree(triple.start)) +
                                            std::log1p(graph.stated_degree(triple.end))),
          .standing = standing_of(graph, triple)};
}

Verdict Predictor::assess(const Wording& wording, Basis basis) const {
  double odds = 0;
  double log_degrees = 0;
  double shares = 0;
  for (const StandIn& start : wording.starts) {
    for (const StandIn& end : wording.ends) {
      if (!known.knows(start.concept_id, basis) || !known.knows(end.concept_id, basis)) continue;
      const Triple triple{start.concept_id, wording.relation, end.concept_id};
      const Verdict verdict = verdict_on(triple, score(triple, basis), basis);
      const bool is_itself =
          wording.lacking == 0 && &start == &wording.starts.back() && &end == &wording.ends.back();
      if (is_itself && (shares == 0 || verdict.score <= denied_score)) return verdict;
      const double share = start.share * end.share;
      odds += share * std::exp(static_cast<double>(verdict.score));
      log_degrees += share * verdict.log_degrees;
      shares += share;
    }
  }
  if (shares == 0) return {std::numeric_limits<float>::quiet_NaN()};
  return {static_cast<float>(std::log(odds / shares)), static_cast<float>(log_degrees / shares),
          static_cast<float>(wording.lacking)};
}

double Predictor::confidence(Triple triple, float score, Basis basis) const {
  return rankers.confidence(verdict_on(triple, score, basis), basis);
}

}  // namespace blendspace::predict
