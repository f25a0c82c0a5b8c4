#include "predict/examiner.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/fast_math.hpp"

namespace blendspace::learned {

namespace {

/// Spreads out small shares, so that 1% and 2% differ about as much as 30% and 60%.
float spread(float share) {
  constexpr float resolution = 200;
  return share > 0 ? simd::log(1 + resolution * share) : 0;
}

template <class Number>
float log_count(Number count) {
  return count > 0 ? simd::log(1 + static_cast<float>(count)) : 0;
}

/// Keeps the largest values in descending order.
template <std::size_t Count>
void keep_best(std::array<float, Count>& best, float value) {
  for (float& kept : best) {
    if (value > kept) std::swap(value, kept);
  }
}

/// One concept of a triple, and what it has by the step that leads to the other.
struct TripleEnd {
  Concept concept_id;
  Run run;
  Run denied;
};

TripleEnd end_at(const Graph& graph, Concept concept_id, Step step) {
  return {concept_id, graph.run(concept_id, step),
          graph.run(concept_id, graph.codes.denial_of_step(step))};
}

/// `own` is 1 if a source has the assertion, which must not count for itself.
Evidence::Counts::Side count(const Knowledge& known, const TripleEnd& here, Index own) {
  const Graph& graph = known.graph;
  const Profile& profile = known.rules.profile(here.run.step);
  const Index answers = std::ssize(here.run.ends) - own;
  Evidence::Counts::Side side{
      .answers = log_count(answers),
      .is_first = answers == 0 ? 1.0F : 0.0F,
      .denials = log_count(here.denied.ends.size()),
      .reverse_answers = log_count(graph.run(here.concept_id, reversed(here.run.step)).ends.size()),
      .stated_degree = log_count(graph.stated_degree(here.concept_id) - own),
      .degree = log_count(graph.degree(here.concept_id) - own),
      .usual_answers =
          log_count(static_cast<float>(profile.edges) / static_cast<float>(profile.holders + 1))};
  const Index first = graph.first_run(here.concept_id);
  const Index end = graph.end_run(here.concept_id);
  Index number = first;
  for (const Profile::Hint& hint : profile.hints) {
    while (number < end && graph.step_of(number) < hint.step) ++number;
    if (number == end) break;
    if (graph.step_of(number) != hint.step) continue;
    const float share = static_cast<float>(hint.both) / (static_cast<float>(hint.holders) + doubt);
    side.best_hint = std::max(side.best_hint, share);
    side.mean_hint += share;
  }
  const Index other_runs = end - first - (here.run.number < 0 ? 0 : 1);
  side.best_hint = spread(side.best_hint);
  side.mean_hint = spread(side.mean_hint / static_cast<float>(std::max<Index>(other_runs, 1)));
  for (std::size_t s = 0; s < source_channels; ++s)
    side.source_shares[s] = static_cast<float>(graph.source_shares(here.concept_id)[s]) / 255;
  return side;
}

Evidence::OfConstants apply_constants(const Knowledge& known, const TripleEnd& here,
                                      const TripleEnd& there, Index own) {
  Evidence::OfConstants found{};
  const auto itself = static_cast<float>(own);
  const float run_size = static_cast<float>(there.run.ends.size()) - itself;
  for_each_met(known.graph, known.rules.constants(there.run), here.concept_id,
               [&](const ConstantRule& rule) {
                 const float right = static_cast<float>(rule.right) - itself;
                 const float reached = static_cast<float>(rule.reached) - itself;
                 const float confidence = right / (reached + doubt);
                 const float cosine = right / std::sqrt((reached + 1) * (run_size + 1));
                 keep_best(found.best_confidences, confidence);
                 found.summed_confidence += confidence;
                 found.best_cosine = std::max(found.best_cosine, cosine);
                 found.summed_cosine += cosine;
               });
  for (float& best : found.best_confidences) best = spread(best);
  for (float* value : {&found.summed_confidence, &found.best_cosine, &found.summed_cosine})
    *value = spread(*value);
  return found;
}

Evidence::OfAnalogues poll_analogues(const Rules& rules, const TripleEnd& here,
                                     const TripleEnd& there) {
  const std::span<const Concept> analogues = rules.analogues(here.concept_id);
  const std::span<const float> likenesses = rules.likenesses(here.concept_id);
  Evidence::OfAnalogues poll{};
  float all = 0;
  for (std::size_t i = 0; i < analogues.size(); ++i) {
    all += likenesses[i];
    if (analogues[i] == there.concept_id) poll.likeness = likenesses[i];
    if (there.denied.has(analogues[i])) poll.denying_share += likenesses[i];
    if (!there.run.has(analogues[i])) continue;
    poll.share += likenesses[i];
    poll.voters += 1;
    poll.likest_voter = std::max(poll.likest_voter, likenesses[i]);
  }
  if (all == 0) return poll;
  return {spread(poll.share / all), log_count(poll.voters), spread(poll.likest_voter),
          spread(poll.denying_share / all), spread(poll.likeness)};
}

float norm_of(const Factors& factors, const float* vector) {
  constexpr float tiny = 1e-12F;
  return std::sqrt(factors.product(vector, vector) + tiny);
}

/// Compares the concept there with an even sample of what the concept here has already.
void compare_with_known(const Factors& factors, const TripleEnd& here, Concept there,
                        std::size_t side, std::vector<float>& aimed, Evidence& evidence) {
  constexpr std::size_t most_compared = 10;
  factors.aim(here.concept_id, here.run.step, aimed.data());
  const float* other = factors.vector(there);
  const float other_length = norm_of(factors, other);
  evidence.factor_scale.length[1 - side] = other_length;
  const std::size_t count = std::min(most_compared, here.run.ends.size());
  float compared = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Concept answer = here.run.ends[i * here.run.ends.size() / count];
    if (answer == there) continue;
    const float* vector = factors.vector(answer);
    const float cosine = factors.product(vector, other) / (norm_of(factors, vector) * other_length);
    evidence.factor_scale.known_score[side] += factors.product(vector, aimed.data());
    evidence.factors.nearest_known[side] = std::max(evidence.factors.nearest_known[side], cosine);
    evidence.factors.mean_known[side] += cosine;
    ++compared;
  }
  evidence.factor_scale.known_score[side] /= std::max(compared, 1.0F);
  evidence.factors.mean_known[side] /= std::max(compared, 1.0F);
}

void add_factors(const Factors& factors, const std::array<TripleEnd, 2>& ends,
                 std::vector<float>& aimed, Evidence& evidence) {
  compare_with_known(factors, ends[1], ends[0].concept_id, 1, aimed, evidence);
  compare_with_known(factors, ends[0], ends[1].concept_id, 0, aimed, evidence);
  const float* end = factors.vector(ends[1].concept_id);
  const auto [start_length, end_length] = evidence.factor_scale.length;
  evidence.factors.score = factors.product(aimed.data(), end);
  evidence.factors.cosine =
      factors.product(factors.vector(ends[0].concept_id), end) / (start_length * end_length);
}

void add_rule(const Arrival& arrival, const PathRecord& record, std::size_t length,
              Evidence::OfPaths& paths) {
  float confidence = 0;
  for (std::size_t side = 0; side < 2; ++side) {
    const PathRecord::Trial& trial = record.from[side];
    Evidence::OfPaths::Side& sums = paths.sides[side];
    const float estimate = trial.slope * arrival.flow;
    keep_best(sums.best_confidences, trial.confidence());
    sums.summed_confidence += trial.confidence();
    sums.best_estimate = std::max(sums.best_estimate, estimate);
    sums.summed_estimate += estimate;
    paths.estimate_by_length[length - 1] += estimate / 2;
    confidence += trial.confidence() / 2;
  }
  paths.best_by_length[length - 1] = std::max(paths.best_by_length[length - 1], confidence);
  paths.rules += 1;
  paths.best_strong = std::max(paths.best_strong, confidence * arrival.strength);
  paths.summed_strong += confidence * arrival.strength;
  for (unsigned bits = arrival.sources; bits != 0; bits &= bits - 1)
    paths.by_source[std::countr_zero(bits)] += confidence;
}

/// Applies `spread` to a struct of floats.
template <class Floats>
Floats all_spread(const Floats& floats) {
  auto values = std::bit_cast<std::array<float, sizeof(Floats) / sizeof(float)>>(floats);
  for (float& value : values) value = spread(value);
  return std::bit_cast<Floats>(values);
}

/// A third concept that the start leads to by one step, and the end by another.
void add_meeting(const Knowledge& known, Relation relation, Step from_start, Step from_end,
                 float flow, Evidence::OfNeighbours& met) {
  const Step ahead = forwards(relation);
  const Step back = backwards(relation);
  if (from_start == from_end) met.alike_flow += flow;
  if (from_start == ahead && from_end == ahead) met.siblings += flow;
  if (from_start == back && from_end == back) met.co_answers += flow;
  if (from_start == ahead && from_end == back) met.between += flow;
  if (from_start == back && from_end == ahead) met.between_reversed += flow;
  for (const Step opposition : known.rules.oppositions()) {
    if (from_start == ahead && from_end == opposition) met.has_opposite[0] = 1;
    if (from_end == back && from_start == opposition) met.has_opposite[1] = 1;
  }
}

void add_link(const Knowledge& known, Relation relation, Step from_start,
              Evidence::OfNeighbours& met) {
  const RelationCodes& codes = known.graph.codes;
  const Relation linking = relation_of(from_start);
  if (from_start == forwards(relation) || from_start == forwards(codes.denial_of(relation))) return;
  (linking < codes.stated     ? met.links
   : codes.is_denial(linking) ? met.denied_links
                              : met.derived_links) += 1;
  if (from_start == backwards(relation)) met.is_reversed = 1;
  if (std::ranges::count(known.rules.oppositions(), from_start) > 0) met.are_opposites = 1;
}

}  // namespace

Examiner::Examiner(Knowledge known)
    : known_(known),
      walker_(known.graph),
      around_named_(known.graph),
      answer_places_(known.graph.concepts()) {}

void Examiner::ask(Concept named, Step step) {
  if (step != step_) walker_.take_rules(known_.rules.bodies(relation_of(step)), step);
  if (named != named_) around_named_.centre_on(named);
  named_ = named;
  step_ = step;
  arrivals_ = walker_.walk(named);
}

void Examiner::add_paths(std::span<const Concept> answers, std::vector<Evidence>& evidence) {
  const std::span<const Body> bodies = known_.rules.bodies(relation_of(step_));
  const std::span<const PathRecord> records = known_.rules.records(relation_of(step_));
  for (const Concept answer : answers) answer_places_.add(answer);
  for (const Arrival& arrival : arrivals_) {
    if (const std::uint32_t place = answer_places_.find(arrival.end); place != Places::none)
      add_rule(arrival, records[arrival.rule], length_of(bodies[arrival.rule]),
               evidence[place].paths);
  }
  answer_places_.clear();
  for (Evidence& each : evidence) each.paths = all_spread(each.paths);
}

Evidence::OfNeighbours Examiner::meet(Concept answer) const {
  Evidence::OfNeighbours met{};
  if (answer == named_) return met;
  const Relation relation = relation_of(step_);
  const bool named_is_start = is_forwards(step_);
  around_named_.for_each_step(answer, [&](Step from_named) {
    add_link(known_, relation, named_is_start ? from_named : reversed(from_named), met);
  });
  known_.graph.for_each_run(answer, [&](const Run& run) {
    for (const Concept third : run.ends) {
      if (!around_named_.has(third) || third == answer || third == named_) continue;
      const float flow = 1 / std::sqrt(static_cast<float>(known_.graph.degree(third)));
      around_named_.for_each_step(third, [&](Step from_named) {
        met.shared += 1;
        met.shared_flow += flow;
        add_meeting(known_, relation, named_is_start ? from_named : run.step,
                    named_is_start ? run.step : from_named, flow, met);
      });
    }
  });
  return all_spread(met);
}

std::vector<Evidence> Examiner::examine(std::span<const Concept> answers, bool with_factors) {
  std::vector<Evidence> evidence(answers.size(), Evidence{});
  add_paths(answers, evidence);
  const TripleEnd named = end_at(known_.graph, named_, step_);
  std::vector<float> aimed(known_.factors.width());
  for (std::size_t a = 0; a < answers.size(); ++a) {
    const TripleEnd answer = end_at(known_.graph, answers[a], reversed(step_));
    const auto ends = is_forwards(step_) ? std::array{named, answer} : std::array{answer, named};
    const Index own = named.run.has(answers[a]) ? 1 : 0;
    Evidence& found = evidence[a];
    for (std::size_t side = 0; side < 2; ++side) {
      found.counts.sides[side] = count(known_, ends[side], own);
      found.constants[side] = apply_constants(known_, ends[side], ends[1 - side], own);
      found.analogues[side] = poll_analogues(known_.rules, ends[side], ends[1 - side]);
    }
    found.counts.relation_size = log_count(known_.rules.profile(step_).edges);
    found.counts.is_loop = answers[a] == named_ ? 1 : 0;
    found.neighbours = meet(answers[a]);
    if (with_factors) add_factors(known_.factors, ends, aimed, found);
  }
  return evidence;
}

Evidence Examiner::examine(Triple triple, bool with_factors) {
  const bool from_start = known_.graph.degree(triple.start) <= known_.graph.degree(triple.end);
  ask(from_start ? triple.start : triple.end,
      from_start ? forwards(triple.relation) : backwards(triple.relation));
  return examine(std::array{from_start ? triple.end : triple.start}, with_factors).front();
}

}  // namespace blendspace::learned
