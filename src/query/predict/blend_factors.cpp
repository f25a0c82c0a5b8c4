#include "query/predict/blend_factors.hpp"

#include <cblas.h>
#include <lapacke.h>

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "core/error.hpp"

namespace blendspace::query {
namespace {

/// What each cosine adds. Chosen on the validation parts of three link-prediction sets.
constexpr float forward_map_weight = 0.17F;
constexpr float backward_map_weight = 0.1F;
constexpr float feature_weight = 0.16F;

/// Calls `visit(place among the features, place among the candidates, product with query)`.
template <class Visit>
void for_each_named(const HeldTable& features, const VectorTable& candidates, const Vector& query,
                    Visit visit) {
  if (candidates.size() < features.size()) {
    for (std::size_t c = 0; c < candidates.size(); ++c) {
      if (const Index f = features.place_of(candidates.items()[c]); f >= 0)
        visit(f, c,
              cblas_sdot(static_cast<int>(query.size()), features.unit(f).data(), 1, query.data(),
                         1));
    }
    return;
  }
  const Vector products = features.products(query);
  for (std::size_t f = 0; f < features.size(); ++f) {
    if (const Index c = candidates.place_of(features.items()[f]); c >= 0) visit(f, c, products[f]);
  }
}

/// Turns a unit row of V Σ into the direction of the row of V.
Vector unscaled(std::span<const float> vector, const std::vector<double>& values) {
  Vector result(vector.size());
  for (std::size_t l = 0; l < result.size(); ++l)
    result[l] = static_cast<float>(vector[l] / values[l]);
  return result;
}

Vector mapped(const Vector& map, const Vector& from, bool transposed) {
  const int k = static_cast<int>(from.size());
  Vector to(k);
  cblas_sgemv(CblasRowMajor, transposed ? CblasNoTrans : CblasTrans, k, k, 1, map.data(), k,
              from.data(), 1, 0, to.data(), 1);
  return to;
}

}  // namespace

void BlendFactors::fit_map(Fit& fit) const {
  constexpr std::size_t most_samples = 8192;
  const int k = static_cast<int>(space_.model.rank());
  const std::size_t count = std::min(most_samples, fit.features.size());
  Space::Reader reader(space_);
  HeldTable inputs(k);
  inputs.reserve(count);
  Vector outputs;
  outputs.reserve(count * k);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t f = i * fit.features.size() / count;
    inputs.add(fit.features.items()[f], reader.vector(fit.features.items()[f]));
    outputs.insert(outputs.end(), fit.features.unit(f).begin(), fit.features.unit(f).end());
  }
  Vector gram(static_cast<std::size_t>(k) * k, 0.0F);
  fit.map = gram;
  if (count == 0) return;
  cblas_ssyrk(CblasRowMajor, CblasUpper, CblasTrans, k, static_cast<int>(count), 1,
              inputs.unit(0).data(), k, 0, gram.data(), k);
  cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, k, k, static_cast<int>(count), 1,
              inputs.unit(0).data(), k, outputs.data(), k, 0, fit.map.data(), k);
  for (int l = 0; l < k; ++l) gram[l * k + l] += 1;
  // The matrix is positive definite, so only numbers that are not finite can make this fail.
  if (LAPACKE_sposv(LAPACK_ROW_MAJOR, 'U', k, k, gram.data(), k, fit.map.data(), k) != 0)
    fail(
        "{} has vectors that are too large or not finite, so nothing can be predicted from them; "
        "build it again with smaller weights",
        space_.model.file.path());
}

std::shared_ptr<const BlendFactors::Fit> BlendFactors::fit(Slot slot) const {
  return fits_.get(slot, [&] {
    Fit made{HeldTable(space_.model.rank())};
    made.features.reserve(features_.of(slot).size());
    Space::Reader reader(space_);
    for (const model::Feature& feature : features_.of(slot))
      made.features.add(feature.named,
                        classic_ ? reader.factor(feature.item) : reader.vector(feature.item));
    if (!classic_) fit_map(made);
    return made;
  });
}

Vector BlendFactors::feature_vector(Item named, Slot slot) const {
  if (const Item feature = features_.find(named, slot); feature != no_item)
    return space_.model.factor(feature);
  Vector estimate(space_.model.rank(), 0.0F);
  if (classic_) return estimate;
  const std::shared_ptr<const Fit> known = fit(slot);
  const std::span<const float> norms = known->features.norms();
  const double typical = std::accumulate(norms.begin(), norms.end(), 0.0) /
                         static_cast<double>(std::max<std::size_t>(1, norms.size()));
  add_scaled(typical,
             unscaled(mapped(known->map, unit(space_.vector(named)), false), space_.model.values),
             estimate);
  return estimate;
}

Vector BlendFactors::classic_scores(Item named, Slot slot, const VectorTable& candidates) const {
  const bool has_column = features_.find(named, slot) != no_item;
  Vector scores = candidates.products(feature_vector(named, slot));
  const std::span<const float> norms = candidates.norms();
  for (std::size_t c = 0; c < scores.size(); ++c)
    scores[c] = has_column ? scores[c] * norms[c] : no_score;
  const std::shared_ptr<const Fit> mirrored = fit(model::mirror(slot));
  for_each_named(mirrored->features, candidates, space_.vector(named),
                 [&](std::size_t f, std::size_t c, float product) {
                   const float cell = product * mirrored->features.norms()[f];
                   scores[c] = has_column ? (scores[c] + cell) / 2 : cell;
                 });
  return scores;
}

Vector BlendFactors::scores_in(Item named, Slot slot, const VectorTable& candidates) const {
  if (classic_) return classic_scores(named, slot, candidates);
  // On one axis every cosine is ±1, so with very few the graph has to decide.
  const auto trust = static_cast<float>(1 - 1 / static_cast<double>(space_.model.rank()));
  const std::shared_ptr<const Fit> forward = fit(slot);
  const std::shared_ptr<const Fit> backward = fit(mirror(slot));
  const Vector direction = unit(space_.vector(named));
  Vector query(direction.size(), 0.0F);
  add_scaled(trust * forward_map_weight, mapped(forward->map, direction, false), query);
  add_scaled(trust * backward_map_weight, mapped(backward->map, direction, true), query);
  if (const Index own = forward->features.place_of(named); own >= 0)
    add_scaled(trust * feature_weight, forward->features.unit(own), query);
  Vector scores = candidates.products(query);
  for_each_named(backward->features, candidates, direction,
                 [&](std::size_t /*f*/, std::size_t c, float product) {
                   scores[c] += trust * feature_weight * product;
                 });
  return scores;
}

std::vector<std::vector<Scored>> BlendFactors::best(
    std::span<const predict::Question> questions) const {
  std::vector<std::vector<Scored>> lists;
  for (const predict::Question& question : questions) {
    const VectorTable& table = space_.table(model::Kind::concept_label, question.source);
    const std::span<const Item> items = table.items();
    const Vector all = scores_in(question.named, question.slot, table);
    Best kept(question.wanted);
    for (std::size_t c = 0; c < items.size(); ++c) {
      if (kept.admits(all[c]) && question.allows(static_cast<Concept>(items[c])))
        kept.offer(items[c], all[c]);
    }
    lists.push_back(kept.take());
  }
  return lists;
}

std::vector<float> BlendFactors::scores(Concept named, Slot slot,
                                        std::span<const Concept> answers) const {
  HeldTable table(space_.model.rank());
  table.reserve(answers.size());
  for (const Concept answer : answers) table.add(answer, space_.vector(answer));
  return scores_in(named, slot, table);
}

float BlendFactors::cosine(Concept one, Concept other) const {
  return static_cast<float>(dot(unit(space_.vector(one)), unit(space_.vector(other))));
}

}  // namespace blendspace::query
