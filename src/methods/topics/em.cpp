#include <algorithm>
#include <memory>
#include <utility>

#include "core/log.hpp"
#include "methods/topics/expectation.hpp"
#include "methods/topics/topics.hpp"

namespace blendspace::methods {
namespace {

/// Takes one step, and may add a point to the curve.
using EmStep = std::function<void(Expectation&, TopicFit&, Index done)>;
using Likelihood = double (*)(Expectation&, const TopicFit&);

TopicFit iterate(linalg::ColumnMatrix counts, const TopicRequest& request, const EmStep& step,
                 Likelihood likelihood) {
  const auto state = std::make_shared<Expectation>(std::move(counts), request.topics, request.seed);
  const auto rows_of = [state](Buffer<float> Expectation::*table) {
    return [=](Index i, float* row) {
      std::copy_n(&((*state).*table)[i * state->stride], state->topics, row);
    };
  };
  TopicFit fit{.words = state->matrix.rows,
               .of_word = rows_of(&Expectation::words),
               .of_document = rows_of(&Expectation::documents),
               .alpha = request.alpha,
               .beta = request.beta};
  Index done = 0;
  if (const parallel::ArraySource* saved = request.checkpoints->saved()) {
    state->matrix.comm.agree([&] { done = load_history(*saved, fit); });
    state->load(*saved);
  }
  Progress progress("fitting topics");
  while (done < request.iterations) {
    step(*state, fit, done++);
    progress.update(static_cast<double>(done), static_cast<double>(request.iterations));
    request.checkpoints->offer(done, [&](parallel::ArraySink& sink) {
      save_history(sink, fit, done);
      state->save(sink);
    });
  }
  fit.totals = state->totals;
  fit.log_likelihood_per_token = likelihood(*state, fit) / state->tokens;
  return fit;
}

/// What the variational bound has beside the tokens' own terms.
double prior_terms(const Expectation& state, const TopicFit& fit) {
  const parallel::Comm comm = state.matrix.comm;
  double sum = fit.alpha.evidence(comm, state.document_counts());
  sum += fit.beta.evidence(comm, state.word_counts());
  return sum - state.expected_logarithms(fit.alpha, fit.beta);
}

/// Minka's step is sure to help only for whole counts, so it is checked.
void learn_if_better(parallel::Comm comm, Prior& prior, const CountTable& counts) {
  if (prior.is_fixed) return;
  Prior next = prior;
  next.learn(comm, counts);
  const double before = prior.evidence(comm, counts);
  if (next.evidence(comm, counts) > before) prior = next;
}

}  // namespace

TopicFit fit_plsa(linalg::ColumnMatrix counts, const TopicRequest& request) {
  const EmStep step = [&](Expectation& state, TopicFit& fit, Index done) {
    const double objective = state.step({.temper = static_cast<float>(request.temper)}, 1) /
                             request.temper / state.tokens;
    fit.convergence.insert(fit.convergence.end(), {static_cast<double>(done), objective});
  };
  return iterate(std::move(counts), request, step,
                 [](Expectation& state, const TopicFit& /*fit*/) { return state.measure({}); });
}

TopicFit fit_variational(linalg::ColumnMatrix counts, const TopicRequest& request) {
  // exp ψ all but bars a word from a topic once its count there is small, so from a random start
  // the bound sticks early. Tempered EM does not, and goes first.
  const Index warm_up = std::min<Index>(50, request.iterations * 2 / 3);
  constexpr Index between_bounds = 5;
  const EmStep step = [&](Expectation& state, TopicFit& fit, Index done) {
    if (done < warm_up) return static_cast<void>(state.step({.temper = 0.8F}, 1));
    const bool shows_bound = (done - warm_up) % between_bounds == 0;
    if (shows_bound && done > warm_up) {
      learn_if_better(state.matrix.comm, fit.alpha, state.document_counts());
      learn_if_better(state.matrix.comm, fit.beta, state.word_counts());
    }
    const double of_priors = shows_bound ? prior_terms(state, fit) : 0;
    const double of_tokens = state.step({&fit.alpha, &fit.beta}, 2);
    if (shows_bound)
      fit.convergence.insert(fit.convergence.end(),
                             {static_cast<double>(done), (of_priors + of_tokens) / state.tokens});
  };
  return iterate(std::move(counts), request, step, [](Expectation& state, const TopicFit& fit) {
    const double of_priors = prior_terms(state, fit);
    return of_priors + state.measure({&fit.alpha, &fit.beta});
  });
}

}  // namespace blendspace::methods
