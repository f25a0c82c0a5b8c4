#include "svd/checked.hpp"

#include <Eigen/Cholesky>
#include <cmath>

#include "core/buffer.hpp"
#include "svd/block/gram.hpp"

namespace blendspace::svd {
namespace {

using linalg::TallMatrix;

/// Below this tolerance, a float32 solve would seldom pass.
constexpr double float32_solve_limit = 1e-5;
/// A value below this share of the largest is rounding error in float64, and so counts as 0.
constexpr double null_share = 1e-11;
/// Polishing gains a factor of a few in a round, so it is tried only this far above the tolerance.
constexpr double near_miss = 30;
/// It goes on for as long as a round leaves no more than this share of the residual.
constexpr double worthwhile_polish = 0.7;

double worst_of(const std::vector<Triplet>& triplets) {
  double worst = 0;
  for (const Triplet& triplet : triplets)
    worst = triplet.residual <= worst ? worst : std::isnan(triplet.residual) ? 1 : triplet.residual;
  return worst;
}

bool is_float64(const Spectrum& spectrum) {
  return std::holds_alternative<Panels<double>>(spectrum.vectors);
}

std::vector<Triplet> nonzero_triplets(const TallMatrix& matrix, const Spectrum& spectrum,
                                      const BlockRequest& request, Element stored) {
  std::vector<Triplet> triplets =
      measure(matrix, spectrum, request.rank, stored, request.tolerance);
  // Centring may leave nothing of a matrix whose norm is about 1.
  const double largest = matrix.is_centred() || triplets.empty() ? 1 : triplets.front().value;
  // Rounding a null vector to float32 would give it a value.
  if (stored == Element::float32 && is_float64(spectrum) &&
      worst_of(triplets) > request.tolerance) {
    const std::vector<Triplet> exact =
        measure(matrix, spectrum, request.rank, Element::float64, request.tolerance);
    for (const Triplet& triplet : exact) {
      if (triplet.value <= null_share * largest)
        std::erase_if(triplets, [&](const Triplet& t) { return t.lane == triplet.lane; });
    }
  }
  std::erase_if(triplets,
                [&](const Triplet& triplet) { return triplet.value <= null_share * largest; });
  return triplets;
}

/// Gram-Schmidt, so that a vector is never mixed into a larger and more exact one.
void orthonormalize_in_order(parallel::Comm comm, Panel<float>& panel) {
  Dense overlaps = linalg::inner_products<float>(comm, {&panel}, panel);
  // A vacant lane stays a lane of zeros.
  overlaps.diagonal() = (overlaps.diagonal().array() > 0).select(overlaps.diagonal(), 1);
  const Dense turn = overlaps.llt().matrixU().solve(Dense::Identity(lanes, lanes));
  linalg::combine<float>({&panel}, turn, {&panel, 1});
}

/// Collective. Damps the rounding error in nearly exact short vectors, by one power step. The error
/// is spread over all eigenvectors, most of which have values far below the wanted ones.
/// The lanes keep their places, and the largest values must come first.
void polish(const std::shared_ptr<const Twins>& twins, Panels<float>& vectors) {
  const TallMatrix& matrix = twins->matrix;
  Gram<float> gram(twins);
  PanelList<float> done;
  for (Panel<float>& panel : vectors) {
    panel = gram.times(gram.placed(panel));
    if (!done.empty()) linalg::project_out(matrix.comm, done, panel);
    orthonormalize_in_order(matrix.comm, panel);
    done.push_back(&panel);
  }
  for (Panel<float>& panel : vectors) panel = gram.natural(panel);
}

/// The filter magnifies float32's rounding, which its estimates cannot see. Mending a near miss
/// costs a small part of solving again in float64.
void mend_near_miss(const TallMatrix& matrix, const BlockRequest& request, VerifiedSolve& checked) {
  auto* vectors = std::get_if<Panels<float>>(&checked.spectrum.vectors);
  for (double reach = near_miss * request.tolerance; vectors != nullptr;) {
    const double worst = checked.worst_residual();
    if (worst <= request.tolerance || worst > reach) return;
    reach = worthwhile_polish * worst;
    polish(classes_of(matrix, checked.spectrum), *vectors);
    std::vector<Triplet> mended =
        nonzero_triplets(matrix, checked.spectrum, request, checked.stored);
    if (mended.size() != checked.triplets.size()) return;
    checked.triplets = std::move(mended);
  }
}

std::vector<BlockRequest> requests_to_try(BlockRequest request) {
  std::vector<BlockRequest> requests;
  if (request.start_is_enough) requests.push_back(request);
  request.start_is_enough = false;
  const parallel::ArraySource* saved =
      request.checkpoints != nullptr ? request.checkpoints->saved() : nullptr;
  if (!request.precise && request.tolerance >= float32_solve_limit &&
      (saved == nullptr || !saved_is_precise(*saved)))
    requests.push_back(request);
  request.precise = true;
  requests.push_back(request);
  return requests;
}

}  // namespace

double VerifiedSolve::worst_residual() const { return worst_of(triplets); }

VerifiedSolve check_spectrum(const TallMatrix& matrix, Spectrum spectrum,
                             const BlockRequest& request) {
  VerifiedSolve checked{std::move(spectrum)};
  if (request.stores_float32 && request.tolerance >= float32_storage_limit)
    checked.stored = Element::float32;
  checked.triplets = nonzero_triplets(matrix, checked.spectrum, request, checked.stored);
  mend_near_miss(matrix, request, checked);
  if (checked.worst_residual() > request.tolerance && checked.stored == Element::float32 &&
      is_float64(checked.spectrum)) {
    checked.stored = Element::float64;
    checked.triplets = nonzero_triplets(matrix, checked.spectrum, request, checked.stored);
  }
  return checked;
}

VerifiedSolve solve_and_check(const TallMatrix& matrix, const BlockRequest& request) {
  const PageRecycling recycling;
  VerifiedSolve checked;
  Index iterations = 0;
  for (const BlockRequest& each : requests_to_try(request)) {
    checked = {};
    Spectrum spectrum = solve_block(matrix, each);
    if (spectrum.outcome == Spectrum::Outcome::out_of_iterations) return {std::move(spectrum)};
    spectrum.iterations = iterations += spectrum.iterations;
    if (spectrum.outcome == Spectrum::Outcome::needs_precision) continue;
    checked = check_spectrum(matrix, std::move(spectrum), each);
    checked.was_projected = each.start_is_enough;
    if (checked.worst_residual() <= request.tolerance) break;
  }
  return checked;
}

}  // namespace blendspace::svd
