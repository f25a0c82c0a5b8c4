#include "query/predictor.hpp"

#include <cblas.h>
#include <lapacke.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "core/knob.hpp"

namespace blendspace::query {
namespace {

using model::Slot;

/// Calls `visit(place among the features, place among the candidates, product with query)`.
template <class Visit>
void for_each_named(const Table& features, const Table& candidates, const Vector& query,
                    Visit visit) {
  if (candidates.size() == 1) {
    if (const Index f = features.place_of(candidates.items[0]); f >= 0)
      visit(f, 0, static_cast<float>(dot(features.unit(f), query)));
    return;
  }
  const Vector products = features.products(query);
  for (std::size_t f = 0; f < features.size(); ++f) {
    if (const Index c = candidates.place_of(features.items[f]); c >= 0) visit(f, c, products[f]);
  }
}

/// Turns a unit row of V Σ into the direction of the row of V.
Vector unscaled(std::span<const float> vector, const std::vector<double>& values) {
  Vector result(vector.size());
  for (std::size_t l = 0; l < result.size(); ++l)
    result[l] = static_cast<float>(vector[l] / values[l]);
  return result;
}

}  // namespace

void Predictor::fit_map(Fit& fit) const {
  constexpr std::size_t most_samples = 8192;
  const int k = static_cast<int>(space_.model.rank());
  const std::size_t count = std::min(most_samples, fit.features.size());
  Vector inputs;
  Vector outputs;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t f = i * fit.features.size() / count;
    const Vector named = unit(space_.vector(fit.features.items[f]));
    inputs.insert(inputs.end(), named.begin(), named.end());
    outputs.insert(outputs.end(), fit.features.unit(f).begin(), fit.features.unit(f).end());
  }
  Vector gram(static_cast<std::size_t>(k) * k, 0.0F);
  fit.map = gram;
  if (count == 0) return;
  cblas_ssyrk(CblasRowMajor, CblasUpper, CblasTrans, k, static_cast<int>(count), 1, inputs.data(),
              k, 0, gram.data(), k);
  cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, k, k, static_cast<int>(count), 1,
              inputs.data(), k, outputs.data(), k, 0, fit.map.data(), k);
  for (int l = 0; l < k; ++l) gram[l * k + l] += KNOB("RIDGE", 1);
  LAPACKE_sposv(LAPACK_ROW_MAJOR, 'U', k, k, gram.data(), k, fit.map.data(), k);
}

const Predictor::Fit& Predictor::fit(Slot slot) const {
  if (const auto known = fits_.find(slot); known != fits_.end()) return known->second;
  Fit fit{{space_.model.rank()}};
  for (const Feature& feature : graph_.features(slot)) {
    const Vector vector =
        classic_ ? space_.model.factor(feature.item) : space_.vector(feature.item);
    const Vector direction = unit(vector);
    fit.features.items.push_back(feature.named);
    fit.features.units.insert(fit.features.units.end(), direction.begin(), direction.end());
    fit.features.norms.push_back(static_cast<float>(norm(vector)));
    if (!classic_)
      fit.popularity.push_back(std::log1p(static_cast<float>(graph_.degree(feature, slot))));
  }
  if (!classic_) fit_map(fit);
  return fits_[slot] = std::move(fit);
}

Vector Predictor::mapped(const Fit& fit, const Vector& from, bool transposed) const {
  const int k = static_cast<int>(from.size());
  Vector to(k);
  cblas_sgemv(CblasRowMajor, transposed ? CblasNoTrans : CblasTrans, k, k, 1, fit.map.data(), k,
              from.data(), 1, 0, to.data(), 1);
  return to;
}

Vector Predictor::feature_vector(Item named, Slot slot) const {
  if (const Item feature = graph_.feature(named, slot); feature != no_item)
    return space_.model.factor(feature);
  Vector estimate(space_.model.rank(), 0.0F);
  if (classic_) return estimate;
  const Fit& known = fit(slot);
  const double typical =
      std::accumulate(known.features.norms.begin(), known.features.norms.end(), 0.0) /
      static_cast<double>(std::max<std::size_t>(1, known.features.size()));
  add_scaled(typical,
             unscaled(mapped(known, unit(space_.vector(named)), false), space_.model.values),
             estimate);
  return estimate;
}

Vector Predictor::classic_scores(Item named, Slot slot, const Table& candidates) const {
  const bool has_column = graph_.feature(named, slot) != no_item;
  Vector scores = candidates.products(feature_vector(named, slot));
  for (std::size_t c = 0; c < scores.size(); ++c)
    scores[c] = has_column ? scores[c] * candidates.norms[c] : no_score;
  const Table& mirrored = fit(slot ^ 1U).features;
  for_each_named(mirrored, candidates, space_.vector(named),
                 [&](std::size_t f, std::size_t c, float product) {
                   const float cell = product * mirrored.norms[f];
                   scores[c] = has_column ? (scores[c] + cell) / 2 : cell;
                 });
  return scores;
}

Vector Predictor::latent_scores(Item named, Slot slot, const Table& candidates) const {
  const std::vector<double>& values = space_.model.values;
  // On one axis every cosine is ±1, so with very few the cells have to decide.
  const auto trust = static_cast<float>(1 - 1 / static_cast<double>(values.size()));
  const float map_weight = trust * KNOB("MAP", 1);
  const float own_weight = trust * KNOB("OWN", 1);
  const float prior_weight = trust * KNOB("PRIOR", 0.1);
  const float slot_weight = trust * KNOB("SLOT", 0.1);
  const auto cell_weight = static_cast<float>(KNOB("CELL", 1) / values.front());
  const Fit& forward = fit(slot);
  const Fit& backward = fit(slot ^ 1U);
  const Vector position = space_.vector(named);
  const Vector direction = unit(position);
  Vector query(values.size(), 0.0F);
  add_scaled(map_weight, mapped(forward, direction, false), query);
  add_scaled(map_weight, mapped(backward, direction, true), query);
  const Index own = forward.features.place_of(named);
  if (own >= 0) add_scaled(own_weight, forward.features.unit(own), query);
  Vector scores = candidates.products(query);
  if (own >= 0) {
    const Vector cells = candidates.products(unscaled(forward.features.unit(own), values));
    const float constant = prior_weight * forward.popularity[own] + slot_weight;
    for (std::size_t c = 0; c < scores.size(); ++c)
      scores[c] +=
          constant + cell_weight * forward.features.norms[own] * candidates.norms[c] * cells[c];
  }
  for_each_named(
      backward.features, candidates, direction, [&](std::size_t f, std::size_t c, float cosine) {
        scores[c] += own_weight * cosine + prior_weight * backward.popularity[f] + slot_weight;
      });
  for_each_named(backward.features, candidates, unscaled(position, values),
                 [&](std::size_t f, std::size_t c, float product) {
                   scores[c] += cell_weight * backward.features.norms[f] * product;
                 });
  return scores;
}

Vector Predictor::scores(Item named, Slot slot, const Table& candidates) const {
  if (classic_) return classic_scores(named, slot, candidates);
  Vector scores = latent_scores(named, slot, candidates);
  // Paths are learned and followed from the start's side where both ends are given.
  for (const auto& [item, evidence] : paths.follow(named, slot)) {
    if (const Index c = candidates.place_of(item); c >= 0)
      scores[c] += KNOB("PATH", 3) * std::pow(evidence.strength, KNOB("POW", 1));
  }
  if (const Index c = candidates.place_of(named); c >= 0) scores[c] -= KNOB("SELF", 3);
  return scores;
}

float Predictor::score(Item named, Slot slot, Item candidate) const {
  const Vector vector = space_.vector(candidate);
  const Vector direction = unit(vector);
  return scores(named, slot,
                {vector.size(),
                 {candidate},
                 {direction.begin(), direction.end()},
                 {static_cast<float>(norm(vector))}})
      .front();
}

}  // namespace blendspace::query
