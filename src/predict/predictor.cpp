#include "predict/predictor.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/schema.hpp"

namespace blendspace::learned {

namespace schema = model::schema::learned;

namespace {

/// Lowers the answers that a light source denies, and keeps each list in order.
std::vector<std::vector<Scored>> with_doubts(std::vector<std::vector<Scored>> lists,
                                             std::span<const Question> questions,
                                             const Factors& factors) {
  for (std::size_t q = 0; q < lists.size() && factors.has_doubts(); ++q) {
    for (Scored& each : lists[q])
      each.score += factors.doubt(
          triple_of(questions[q].named, questions[q].step, static_cast<Concept>(each.item)));
    std::ranges::stable_sort(lists[q], std::greater(), &Scored::score);
  }
  return lists;
}

Standing standing_of(const Graph& graph, Triple triple) {
  if (graph.has(triple)) return Standing::known;
  const bool from_start = graph.degree(triple.start) <= graph.degree(triple.end);
  bool is_linked = false;
  graph.for_each_run(from_start ? triple.start : triple.end, [&](const Run& run) {
    is_linked |= relation_of(run.step) < graph.codes.stated &&
                 run.has(from_start ? triple.end : triple.start);
  });
  return is_linked ? Standing::linked : Standing::missing;
}

}  // namespace

Judgement Judgement::load(const model::File& file) {
  Judgement judgement;
  if (file.has(schema::full_ranker)) {
    judgement.full_ranker = Ranker::load(file, schema::full_ranker);
    judgement.graph_ranker = Ranker::load(file, schema::graph_ranker);
  }
  const model::Mapped<Calibration, float> stored(file, schema::calibration);
  if (stored.size() != bases.size()) file.fail_damaged(schema::calibration);
  std::copy(stored.begin(), stored.end(), judgement.calibrations.begin());
  if (!file.has(confidence_curves_path)) return judgement;
  const model::Mapped<ConfidenceCurve::Point, float> points(file, confidence_curves_path);
  const std::size_t each = points.size() / bases.size();
  if (each == 0) file.fail_damaged(confidence_curves_path);
  for (std::size_t b = 0; b < bases.size(); ++b)
    judgement.curves[b].points.assign(points.data() + b * each, points.data() + (b + 1) * each);
  return judgement;
}

Question with_possible_answers(Question question, const Factors& factors, const Graph* graph) {
  question.allows = [&factors, graph, named = question.named, step = question.step,
                     allows = std::move(question.allows)](Concept answer) {
    if (answer == named && !factors.has_loops(relation_of(step)) &&
        (graph == nullptr || !graph->run(named, step).has(named)))
      return false;
    return allows(answer) && (graph == nullptr || graph->is_stated(answer)) &&
           !factors.is_denied(triple_of(named, step, answer));
  };
  return question;
}

Predictor::Predictor(const model::File& file, Relation relations)
    : factors_(file), judgement_(Judgement::load(file)) {
  if (!file.has(schema::graph)) return;
  graph_.emplace(file, RelationCodes{relations});
  rules_.emplace(file);
  if (graph_->concepts() != factors_.concepts() ||
      judgement_.full_ranker.weights.size() != judgement_.full_ranker.layout().bias_of(relations))
    file.fail_damaged(schema::group);
}

Predictor::Predictor(Knowledge known, Judgement judgement)
    : factors_(known.factors),
      graph_(known.graph),
      rules_(known.rules),
      judgement_(std::move(judgement)) {}

std::vector<std::vector<Scored>> Predictor::answer(std::vector<Question> questions,
                                                   Basis basis) const {
  for (Question& question : questions)
    question = with_possible_answers(std::move(question), factors_,
                                     graph_ && basis != Basis::factors ? &*graph_ : nullptr);
  std::vector<std::vector<Scored>> found =
      basis == Basis::graph || std::ranges::none_of(questions, &Question::scans_factors)
          ? std::vector<std::vector<Scored>>(questions.size())
          : best_by_factors(factors_, questions);
  if (basis == Basis::factors) return with_doubts(std::move(found), questions, factors_);

  Examiner examiner(knowledge());
  Shortlister shortlister(knowledge());
  for (std::size_t q = 0; q < questions.size(); ++q) {
    const Question& question = questions[q];
    examiner.ask(question.named, question.step);
    std::vector<Concept> answers;
    for (const Nominee& nominee : shortlister.nominate(question, examiner.arrivals(), found[q]))
      answers.push_back(nominee.answer);
    const std::vector<float> scores = judgement_.ranker(basis).scores(
        relation_of(question.step), examiner.examine(answers, basis == Basis::all));
    Best best(std::ssize(answers) + 1);
    for (std::size_t a = 0; a < answers.size(); ++a) best.offer(answers[a], scores[a]);
    found[q] = best.take();
  }
  return with_doubts(std::move(found), questions, factors_);
}

float Predictor::score(Triple triple, Basis basis) const {
  if (factors_.is_denied(triple)) return denied_score;
  if (basis == Basis::factors) return factors_.score(triple) + factors_.doubt(triple);
  const Evidence evidence = Examiner(knowledge()).examine(triple, basis == Basis::all);
  return judgement_.ranker(basis).scores(triple.relation, {&evidence, 1}).front() +
         factors_.doubt(triple);
}

Verdict Predictor::verdict_on(Triple triple, float score, Basis basis) const {
  if (basis == Basis::factors) return {score};
  const Graph& graph = graph_.value();
  return {.score = score,
          .fame = static_cast<float>(std::log1p(graph.stated_degree(triple.start)) +
                                     std::log1p(graph.stated_degree(triple.end))),
          .standing = standing_of(graph, triple)};
}

Verdict Predictor::assess(const Wording& wording, Basis basis) const {
  double odds = 0;
  double fames = 0;
  double shares = 0;
  for (const StandIn& start : wording.starts) {
    for (const StandIn& end : wording.ends) {
      if (!knows(start.concept_id) || !knows(end.concept_id)) continue;
      const Triple triple{start.concept_id, wording.relation, end.concept_id};
      const Verdict verdict = verdict_on(triple, score(triple, basis), basis);
      if (wording.lacking == 0) return verdict;
      const double share = start.share * end.share;
      odds += share * std::exp(static_cast<double>(verdict.score));
      fames += share * verdict.fame;
      shares += share;
    }
  }
  if (shares == 0) return {std::numeric_limits<float>::quiet_NaN()};
  return {static_cast<float>(std::log(odds / shares)), static_cast<float>(fames / shares),
          static_cast<float>(wording.lacking)};
}

double Predictor::confidence(Triple triple, float score, Basis basis) const {
  return judgement_.confidence(verdict_on(triple, score, basis), basis);
}

}  // namespace blendspace::learned
