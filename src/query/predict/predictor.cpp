#include "query/predict/predictor.hpp"

#include <cblas.h>
#include <lapacke.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "query/predict/analogues.hpp"

namespace blendspace::query {
namespace {

using model::Slot;

/// What each kind of evidence adds. Chosen on the validation parts of three link-prediction sets.
namespace weights {
constexpr float forward_map = 0.17F;
constexpr float backward_map = 0.1F;
constexpr float feature = 0.16F;
constexpr float popularity = 0.07F;
constexpr float path = 1;
constexpr float votes = 0.9F;
constexpr float likeness = 0.7F;
constexpr float known = 0.5F;
constexpr float itself = 0.35F;
/// By `tests/bench/curation.py crossing valid`. More would gain next to nothing.
constexpr float carried = 5;
}  // namespace weights

/// Calls `visit(place among the features, place among the candidates, product with query)`.
template <class Visit>
void for_each_named(const HeldTable& features, const Table& candidates, const Vector& query,
                    Visit visit) {
  if (candidates.size() == 1) {
    if (const Index f = features.place_of(candidates.items()[0]); f >= 0)
      visit(f, 0, static_cast<float>(dot(features.unit(f), query)));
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

}  // namespace

void Predictor::fit_map(Fit& fit) const {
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

Predictor::Fit Predictor::make_fit(Slot slot) const {
  Fit made{HeldTable(space_.model.rank())};
  made.features.reserve(graph_.features(slot).size());
  Space::Reader reader(space_);
  for (const Feature& feature : graph_.features(slot)) {
    made.features.add(feature.named,
                      classic_ ? reader.factor(feature.item) : reader.vector(feature.item));
    if (!classic_)
      made.popularity.push_back(std::log1p(static_cast<float>(graph_.degree(feature))));
  }
  if (!classic_) fit_map(made);
  return made;
}

std::shared_ptr<const Predictor::Fit> Predictor::fit(Slot slot) const {
  return fits_.get(slot, [&] { return make_fit(slot); });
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
  const std::shared_ptr<const Fit> known = fit(slot);
  const std::span<const float> norms = known->features.norms();
  const double typical = std::accumulate(norms.begin(), norms.end(), 0.0) /
                         static_cast<double>(std::max<std::size_t>(1, norms.size()));
  add_scaled(typical,
             unscaled(mapped(*known, unit(space_.vector(named)), false), space_.model.values),
             estimate);
  return estimate;
}

Vector Predictor::classic_scores(Item named, Slot slot, const Table& candidates) const {
  const bool has_column = graph_.feature(named, slot) != no_item;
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

Vector Predictor::latent_scores(Item named, Slot slot, const Table& candidates, Basis basis) const {
  if (basis == Basis::graph) return Vector(candidates.size(), 0.0F);
  const float popularity = basis == Basis::all ? weights::popularity : 0;
  // On one axis every cosine is ±1, so with very few the graph has to decide.
  const auto trust = static_cast<float>(1 - 1 / static_cast<double>(space_.model.rank()));
  const std::array fits{fit(slot), fit(model::mirror(slot))};
  const Fit& forward = *fits[0];
  const Fit& backward = *fits[1];
  const Vector direction = unit(space_.vector(named));
  Vector query(direction.size(), 0.0F);
  add_scaled(trust * weights::forward_map, mapped(forward, direction, false), query);
  add_scaled(trust * weights::backward_map, mapped(backward, direction, true), query);
  if (const Index own = forward.features.place_of(named); own >= 0)
    add_scaled(trust * weights::feature, forward.features.unit(own), query);
  Vector scores = candidates.products(query);
  for_each_named(
      backward.features, candidates, direction, [&](std::size_t f, std::size_t c, float cosine) {
        scores[c] += trust * (weights::feature * cosine + popularity * backward.popularity[f]);
      });
  return scores;
}

Predictor::GraphScores Predictor::graph_scores(Item named, Slot slot) const {
  ItemMap<float> scores;
  const auto add = [&](Item item, float weight, float evidence) {
    scores[item] += weight * std::copysign(std::sqrt(std::abs(evidence)), evidence);
  };
  for (const auto& [item, evidence] : paths.follow(named, slot))
    add(item, weights::path, evidence.strength);
  for (const auto& [item, trust] : crossing.follow(named, slot)) add(item, weights::carried, trust);
  for (const auto& [item, share] : votes_of_analogues(graph_, named, slot))
    add(item, weights::votes, share);
  for (const auto& [item, likeness] : likeness_to_fillers(graph_, named, slot))
    add(item, weights::likeness, likeness);
  for (const Edge& edge : graph_.edges(named, slot))
    add(edge.other, weights::known, edge.weight < 0 ? -4 : std::min(edge.weight, 1.0F));
  add(named, weights::itself, -1);
  return {std::move(scores)};
}

Vector Predictor::scores(Item named, Slot slot, const Table& candidates, Basis basis) const {
  if (classic_) return classic_scores(named, slot, candidates);
  Vector scores = latent_scores(named, slot, candidates, basis);
  if (basis == Basis::factors) return scores;
  const std::shared_ptr<const GraphScores> of_graph =
      graph_scores_.get({named, slot}, [&] { return graph_scores(named, slot); });
  const ItemMap<float>& added = of_graph->scores;
  if (candidates.size() == 1) {
    if (const auto found = added.find(candidates.items()[0]); found != added.end())
      scores[0] += found->second;
    return scores;
  }
  for (const auto& [item, score] : added) {
    if (const Index c = candidates.place_of(item); c >= 0) scores[c] += score;
  }
  return scores;
}

float Predictor::score(Item named, Slot slot, Item candidate, Basis basis) const {
  const auto from = [&](Item one, Slot side, Item other) {
    HeldTable alone(space_.model.rank());
    alone.add(other, space_.vector(other));
    return scores(one, side, alone, basis).front();
  };
  return classic_
             ? from(named, slot, candidate)
             : (from(named, slot, candidate) + from(candidate, model::mirror(slot), named)) / 2;
}

}  // namespace blendspace::query
