#include "predict/shortlist.hpp"

#include <algorithm>

#include "core/product.hpp"
#include "core/sorted.hpp"

namespace blendspace::learned {

namespace {

/// A run that is wider than this says too little about any of its ends to put them forward.
constexpr std::size_t widest_nominating_run = 500;
/// The analogues whose relations a concept is asked about.
constexpr std::size_t consulted_analogues = 10;

bool often_holds_both_ways(const Rules& rules, Relation relation) {
  Body mirror;
  mirror.fill(no_step);
  mirror[0] = backwards(relation);
  return std::ranges::binary_search(rules.bodies(relation), mirror);
}

}  // namespace

std::vector<Step> likely_steps(Knowledge known, Concept named) {
  std::vector<Step> steps;
  if (!known.graph.is_stated(named)) return steps;
  const auto add_steps_of = [&](Concept holder) {
    known.graph.for_each_run(holder, [&](const Run& run) {
      if (relation_of(run.step) >= known.graph.codes.stated) return;
      steps.push_back(run.step);
      if (holder == named && often_holds_both_ways(known.rules, relation_of(run.step)))
        steps.push_back(reversed(run.step));
    });
  };
  add_steps_of(named);
  const std::span<const Concept> analogues = known.rules.analogues(named);
  std::ranges::for_each(analogues.first(std::min(analogues.size(), consulted_analogues)),
                        add_steps_of);
  std::ranges::sort(steps);
  erase_repeats(steps);
  return steps;
}

std::vector<std::vector<Scored>> best_by_factors(const Factors& factors,
                                                 std::span<const Question> questions) {
  // The scores of one slab stay in the second-level cache.
  constexpr Concept slab = 1024;
  // For fewer questions a matrix product would mostly multiply zeros.
  constexpr std::size_t fewest_multiplied = 8;
  const std::size_t width = factors.width();
  const std::size_t count = questions.size();
  Buffer<float> aimed(questions.size() * width);
  std::vector<Best> best;
  for (const Question& question : questions) {
    factors.aim(question.named, question.step, &aimed[best.size() * width]);
    best.emplace_back(question.wanted);
  }
  Buffer<float> scores(questions.size() * slab);
  for (Index first = 0; first < factors.concepts() && count > 0; first += slab) {
    const std::size_t size = std::min<Index>(slab, factors.concepts() - first);
    if (count >= fewest_multiplied)
      multiply({factors.vector(first), size, width},
               simd::MatrixView(aimed.data(), count, width).transposed(), scores.data());
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t q = 0; q < count; ++q) {
        const float score = count >= fewest_multiplied
                                ? scores[i * count + q]
                                : factors.product(&aimed[q * width], factors.vector(first + i));
        const auto answer = static_cast<Concept>(first + i);
        if (best[q].admits(score) && factors.has_vector(answer) && questions[q].allows(answer))
          best[q].offer(answer, score);
      }
    }
  }
  std::vector<std::vector<Scored>> found;
  found.reserve(best.size());
  for (Best& each : best) found.push_back(each.take());
  return found;
}

std::vector<Scored> Shortlister::best_sums(const Question& question, Index count) {
  Best best(count);
  sums_.drain([&](Concept answer, float sum) {
    if (best.admits(sum) && question.allows(answer)) best.offer(answer, sum);
  });
  return best.take();
}

void Shortlister::add_analogues(const Question& question) {
  const auto add_analogues_of = [&](Concept concept_id, const auto& add) {
    const std::span<const Concept> analogues = known_.rules.analogues(concept_id);
    for (std::size_t i = 0; i < analogues.size(); ++i)
      add(analogues[i], known_.rules.likenesses(concept_id)[i]);
  };
  add_analogues_of(question.named, [&](Concept analogue, float likeness) {
    const Run run = known_.graph.run(analogue, question.step);
    if (run.ends.size() > widest_nominating_run) return;
    for (const Concept answer : run.ends) sums_.add(answer, likeness);
  });
  const std::span<const Concept> answers = known_.graph.run(question.named, question.step).ends;
  for (const Concept answer : answers.first(std::min(answers.size(), widest_nominating_run)))
    add_analogues_of(answer,
                     [&](Concept analogue, float likeness) { sums_.add(analogue, likeness); });
}

void Shortlister::add_constants(const Question& question) {
  for (const ConstantRule& rule :
       known_.rules.constants(known_.graph.run(question.named, question.step))) {
    if (rule.reached > widest_nominating_run) continue;
    for (const Concept answer : known_.graph.run(rule.constant, reversed(rule.step)).ends)
      sums_.add(answer, rule.confidence());
  }
}

std::vector<Nominee> Shortlister::nominate(const Question& question,
                                           std::span<const Arrival> arrivals,
                                           std::span<const Scored> by_factors) {
  std::vector<Nominee> nominees;
  // A list that is right less often takes only every `stride`th position.
  const auto add_list = [&](std::span<const Scored> list, Index stride) {
    for (Index i = 0; i < std::ssize(list); ++i)
      nominees.push_back({static_cast<Concept>(list[i].item), i * stride});
  };
  add_list(by_factors, 1);

  const std::span<const PathRecord> records = known_.rules.records(relation_of(question.step));
  for (const Arrival& arrival : arrivals) {
    const PathRecord::Trial& trial = records[arrival.rule].from[is_forwards(question.step) ? 0 : 1];
    sums_.add(arrival.end, trial.confidence() * trial.confidence() +
                               trial.slope * arrival.flow * trial.confidence());
  }
  add_list(best_sums(question, question.wanted), 1);

  constexpr Index analogue_stride = 2;
  add_analogues(question);
  add_constants(question);
  add_list(best_sums(question, question.wanted / analogue_stride), analogue_stride);

  constexpr Index busiest_stride = 3;
  std::vector<Scored> busiest;
  for (const std::uint64_t answer : known_.rules.profile(reversed(question.step)).busiest) {
    if (std::ssize(busiest) * busiest_stride >= question.wanted) break;
    if (answer != no_concept && question.allows(static_cast<Concept>(answer)))
      busiest.push_back({static_cast<Index>(answer), 0});
  }
  add_list(busiest, busiest_stride);

  // These have no list that would find them.
  const std::span<const Concept> asserted = known_.graph.run(question.named, question.step).ends;
  for (Index i = 0, taken = 0; i < std::ssize(asserted) && taken < question.wanted; ++i) {
    if (question.allows(asserted[i])) nominees.push_back({asserted[i], taken++});
  }
  if (question.allows(question.named)) nominees.push_back({question.named, 0});

  std::ranges::sort(nominees, {},
                    [](const Nominee& each) { return std::pair(each.answer, each.position); });
  erase_repeats(nominees, &Nominee::answer);
  return nominees;
}

}  // namespace blendspace::learned
