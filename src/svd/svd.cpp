#include "svd/svd.hpp"

#include <algorithm>

#include <utility>
#include "core/error.hpp"
#include "core/simd.hpp"
#include "svd/block_type.hpp"
#include "svd/polish.hpp"
#include "svd/slepc.hpp"
#include "svd/verify.hpp"

namespace blendspace::svd {
namespace {

using linalg::TallMatrix;

using simd::lanes;

/// Below this tolerance float32 cannot hold the factors.
constexpr double float32_storage_limit = 1e-6;
/// Below this one, a float32 solve would seldom pass.
constexpr double float32_solve_limit = 1e-5;
/// A value below this share of the largest is rounding error in float64, and so counts as 0.
constexpr double null_share = 1e-11;
constexpr Index default_iterations = 10'000;
/// Polishing gains a factor of a few in a round, so it is tried only this far above the tolerance.
constexpr double near_miss = 30;
/// It goes on for as long as a round leaves no more than this share of the residual.
constexpr double worthwhile_polish = 0.7;

bool is_tall(const linalg::ColumnMatrix& matrix) {
  return matrix.rows.total() > matrix.columns.total();
}

std::shared_ptr<const TallMatrix> stand_up(linalg::ColumnMatrix matrix, const SvdRequest& request) {
  linalg::start_petsc(matrix.comm, request.petsc_options);
  const bool tall = is_tall(matrix);
  const linalg::Centring centring = !request.centre ? linalg::Centring::none
                                    : (request.centre == Observations::rows) == tall
                                        ? linalg::Centring::lines
                                        : linalg::Centring::coordinates;
  return std::make_shared<const TallMatrix>(
      tall ? transposed(std::move(matrix)) : std::move(matrix), centring);
}

/// Vectors over A's rows as panels over the coordinates. For a tall A that takes a product.
Panels<float> start_panels(const TallMatrix& matrix, const RowVectors& start, bool tall) {
  const std::size_t width = start.count;
  const std::size_t count = matrix.coordinates.size();
  Panels<float> panels(simd::padded(width) / lanes, Buffer<float>(count * lanes, 0.0F));
  const auto fill = [&](const auto* rows) {
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t j = 0; j < width; ++j)
        panels[j / lanes][i * lanes + j % lanes] = static_cast<float>(rows[i * width + j]);
    }
  };
  if (!tall) {
    fill(start.values.data());
    return panels;
  }
  const auto even = parallel::Partition::even(matrix.comm, matrix.lines.total());
  const Buffer<float> by_line =
      repartition(matrix.comm, start.values.data(), even, matrix.lines, width);
  Buffer<double> image(matrix.local_coordinates() * width, 0.0);
  for (Index line = 0; line < matrix.lines.size(); ++line) {
    matrix.for_each_cell(line, [&](std::size_t at, double value) {
      for (std::size_t j = 0; j < width; ++j)
        image[at * width + j] += value * by_line[line * width + j];
    });
  }
  matrix.add_ghosts(image.data(), width);
  fill(image.data());
  return panels;
}

/// What to try, in order, until the residuals pass. Each rung is dearer and surer than the last:
///   1. projecting onto the start, if that may hold the answer already;
///   2. the block solver in float32, unless the tolerance or a checkpoint rules that out;
///   3. the block solver in float64;
///   4. SLEPc's thick-restart Lanczos, which does not square the matrix.
/// A solver that the user has named is the only rung.
std::vector<Attempt> attempts_for(const TallMatrix& matrix, const SvdRequest& request,
                                  const Panels<float>* start) {
  BlockRequest block{.rank = std::min(request.rank, matrix.coordinates.total()),
                     .tolerance = request.tolerance,
                     .max_iterations = request.max_iterations.value_or(default_iterations),
                     .seed = request.seed,
                     .start = start,
                     .checkpoints = request.checkpoints};
  if (request.solver == Solver::cross) return {{SVDCROSS, block}};
  if (request.solver == Solver::trlanczos) return {{SVDTRLANCZOS, block}};
  if (request.solver == Solver::randomized) return {{SVDRANDOMIZED, block}};
  std::vector<Attempt> attempts;
  if (request.start_is_enough)
    attempts.emplace_back(Attempt{block_type, block}).request.start_is_enough = true;
  const parallel::ArraySource* saved =
      request.checkpoints != nullptr ? request.checkpoints->saved() : nullptr;
  if (request.tolerance >= float32_solve_limit && (saved == nullptr || !saved_is_precise(*saved)))
    attempts.push_back({block_type, block});
  block.precise = true;
  attempts.push_back({block_type, block});
  if (request.solver == Solver::automatic) attempts.push_back({SVDTRLANCZOS, block});
  return attempts;
}

/// SLEPc's solvers start from one vector, and so may find a repeated value only once.
Spectrum with_missed_copies(const TallMatrix& matrix, Spectrum found, BlockRequest request) {
  request = {.rank = request.rank,
             .tolerance = request.tolerance,
             .max_iterations = default_iterations,
             .seed = request.seed,
             .precise = true,
             .known = &found};
  Spectrum checked = solve_block(matrix, request);
  const auto sorted = [](std::vector<double> values) {
    std::ranges::sort(values, std::greater());
    return values;
  };
  const std::vector<double> before = sorted(found.values);
  const std::vector<double> after = sorted(checked.values);
  checked.iterations = found.iterations;
  for (Index i = 0; i < std::min(request.rank, std::ssize(after)); ++i) {
    if (after[i] > before[i] * (1 + request.tolerance) + 1e-7 * after[0]) return checked;
  }
  found.next_value = checked.next_value;
  return found;
}

double worst_residual(const std::vector<Triplet>& triplets) {
  double worst = 0;
  for (const Triplet& triplet : triplets)
    worst = triplet.residual <= worst ? worst : std::isnan(triplet.residual) ? 1 : triplet.residual;
  return worst;
}

std::vector<Triplet> nonzero_triplets(const TallMatrix& matrix, const Spectrum& spectrum,
                                      const SvdRequest& request, Element stored) {
  std::vector<Triplet> triplets =
      measure(matrix, spectrum, request.rank, stored, request.tolerance);
  // Centring may leave nothing of a matrix whose norm is about 1.
  const double largest = matrix.is_centred() || triplets.empty() ? 1 : triplets.front().value;
  // Rounding a null vector to float32 would give it a value.
  if (stored == Element::float32 && std::holds_alternative<Panels<double>>(spectrum.vectors) &&
      worst_residual(triplets) > request.tolerance) {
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

/// The filter magnifies float32's rounding, which its estimates cannot see. Mending a near miss
/// costs a small part of solving again in float64.
void mend_near_miss(const TallMatrix& matrix, const SvdRequest& request, Spectrum& spectrum,
                    std::vector<Triplet>& triplets) {
  auto* vectors = std::get_if<Panels<float>>(&spectrum.vectors);
  for (double reach = near_miss * request.tolerance; vectors != nullptr;) {
    const double worst = worst_residual(triplets);
    if (worst <= request.tolerance || worst > reach) return;
    reach = worthwhile_polish * worst;
    polish(matrix, *vectors);
    std::vector<Triplet> mended = nonzero_triplets(matrix, spectrum, request, Element::float32);
    if (mended.size() != triplets.size()) return;
    triplets = std::move(mended);
  }
}

void add_notes(Svd& svd, const SvdRequest& request, double next_value) {
  const Index found = std::ssize(svd.values);
  if (found < request.rank) {
    svd.notes.push_back(fmt::format(
        "the matrix has rank {}, so the model has that many axes and not {}", found, request.rank));
  } else if (next_value > svd.values.back() * (1 - std::min(request.tolerance, 1e-4))) {
    svd.notes.push_back(fmt::format(
        "k = {} cuts a cluster of equal singular values ({:.6g}), so the last axes are an "
        "arbitrary choice among them; another k avoids that",
        found, svd.values.back()));
  }
}

[[noreturn]] void fail_to_converge(const Attempt& attempt, Index iterations) {
  fail<NotConverged>(
      "the {} solver did not reach --tol {} in {} iterations; raise --iterations, loosen --tol, or "
      "choose another --solver",
      attempt.type, attempt.request.tolerance, iterations);
}

/// A spectrum's triplets, and the number type that they were measured in.
struct Measured {
  std::vector<Triplet> triplets;
  Element stored;
};

/// Stores in float32 where that passes the tolerance, and otherwise as precisely as was solved.
Measured measure_for_storing(const TallMatrix& matrix, Spectrum& spectrum,
                             const SvdRequest& request) {
  Element stored = request.tolerance < float32_storage_limit ? Element::float64 : Element::float32;
  std::vector<Triplet> triplets = nonzero_triplets(matrix, spectrum, request, stored);
  mend_near_miss(matrix, request, spectrum, triplets);
  if (worst_residual(triplets) > request.tolerance && stored == Element::float32 &&
      std::holds_alternative<Panels<double>>(spectrum.vectors)) {
    stored = Element::float64;
    triplets = nonzero_triplets(matrix, spectrum, request, stored);
  }
  if (triplets.empty())
    fail("nothing is left of the matrix once it is centred; every variable is constant");
  return {std::move(triplets), stored};
}

/// Climbs the rungs of `attempts_for` until one passes.
Svd solve_upright(const std::shared_ptr<const TallMatrix>& matrix, bool tall,
                  const SvdRequest& request) {
  const Panels<float> start =
      request.start != nullptr ? start_panels(*matrix, *request.start, tall) : Panels<float>();
  Svd svd;
  double worst = 0;
  for (Attempt& attempt : attempts_for(*matrix, request, start.empty() ? nullptr : &start)) {
    Spectrum spectrum = run_slepc(*matrix, attempt);
    svd.iterations += spectrum.iterations;
    if (spectrum.outcome == Spectrum::Outcome::out_of_iterations)
      fail_to_converge(attempt, spectrum.iterations);
    if (spectrum.outcome == Spectrum::Outcome::needs_precision) continue;
    if (attempt.type != block_type)
      spectrum = with_missed_copies(*matrix, std::move(spectrum), attempt.request);

    const auto [triplets, stored] = measure_for_storing(*matrix, spectrum, request);
    worst = worst_residual(triplets);
    if (worst > request.tolerance) continue;

    svd.solver = attempt.request.start_is_enough ? "brand" : attempt.type;
    for (const Triplet& triplet : triplets) {
      svd.values.push_back(triplet.value * matrix->unit);
      svd.residuals.push_back(triplet.residual);
    }
    add_notes(svd, request, spectrum.next_value * matrix->unit);
    if (stored == Element::float64 && request.tolerance >= float32_storage_limit) {
      svd.notes.emplace_back(
          "the singular values spread too widely for float32, so the factors are stored in "
          "float64");
    }
    BothSides sides = vectors_of(matrix, std::move(spectrum), triplets, stored, tall,
                                 tall || request.wants_right);
    svd.left = std::move(tall ? sides.over_lines : sides.over_coordinates);
    svd.right = std::move(tall ? sides.over_coordinates : sides.over_lines);
    return svd;
  }
  fail<NotConverged>(
      "a residual stays at {:.1e}, above --tol {}, since the singular values spread too widely; "
      "loosen --tol, lower k, "
      "normalise the matrix, or use --solver auto",
      worst, request.tolerance);
}

/// SLEPc's solvers cannot find more values than a matrix has, and end in one way or another when
/// they are asked to. Whether that was the cause shows in what the block solver finds.
std::optional<Svd> solve_if_deficient(const std::shared_ptr<const TallMatrix>& matrix, bool tall,
                                      SvdRequest request) {
  request.solver = Solver::block;
  request.checkpoints = nullptr;
  try {
    Svd svd = solve_upright(matrix, tall, request);
    if (std::ssize(svd.values) < std::min(request.rank, matrix->coordinates.total())) return svd;
  } catch (const Error&) {
    return std::nullopt;  // The first failure is the one to report.
  }
  return std::nullopt;
}

}  // namespace

Svd solve_svd(linalg::ColumnMatrix columns, const SvdRequest& request) {
  const bool tall = is_tall(columns);
  const std::shared_ptr<const TallMatrix> matrix = stand_up(std::move(columns), request);
  if (matrix->unit == 0)
    fail(fmt::runtime(
        request.centre
            ? "nothing is left of the matrix once it is centred; every variable is constant"
            : "every cell of the matrix is 0, so there is nothing to factor; check the weights"));
  if (request.solver == Solver::automatic || request.solver == Solver::block)
    return solve_upright(matrix, tall, request);
  try {
    return solve_upright(matrix, tall, request);
  } catch (const NotConverged&) {
    std::optional<Svd> svd = solve_if_deficient(matrix, tall, request);
    if (!svd) throw;
    svd->notes.emplace_back(
        "the chosen --solver cannot work past the matrix's rank, so the block solver took over");
    return std::move(*svd);
  }
}

std::vector<double> singular_values(linalg::ColumnMatrix columns, const SvdRequest& request) {
  const std::shared_ptr<const TallMatrix> matrix = stand_up(std::move(columns), request);
  if (matrix->unit == 0) return {};
  for (Attempt& attempt : attempts_for(*matrix, request, nullptr)) {
    attempt.takes_options = false;
    Spectrum spectrum = run_slepc(*matrix, attempt);
    if (spectrum.outcome == Spectrum::Outcome::out_of_iterations)
      fail_to_converge(attempt, spectrum.iterations);
    if (spectrum.outcome == Spectrum::Outcome::needs_precision) continue;
    std::vector<double>& values = spectrum.values;
    std::erase_if(values, [](double value) { return value <= 0; });
    std::ranges::sort(values, std::greater());
    values.resize(std::min<std::size_t>(values.size(), request.rank));
    for (double& value : values) value *= matrix->unit;
    return std::move(values);
  }
  return {};
}

}  // namespace blendspace::svd
