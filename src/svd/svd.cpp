#include "svd/svd.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "svd/block/slepc_type.hpp"
#include "svd/checked.hpp"

namespace blendspace::svd {
namespace {

using linalg::TallMatrix;
using simd::lanes;

std::shared_ptr<const TallMatrix> as_tall_matrix(linalg::ColumnMatrix matrix,
                                                 const SvdRequest& request) {
  linalg::start_petsc(matrix.comm, request.petsc_options);
  const bool tall = matrix.is_tall();
  const linalg::Centring centring = !request.centre ? linalg::Centring::none
                                    : (request.centre == Observations::rows) == tall
                                        ? linalg::Centring::lines
                                        : linalg::Centring::coordinates;
  return std::make_shared<const TallMatrix>(
      tall ? transposed(std::move(matrix)) : std::move(matrix), centring);
}

constexpr const char* all_constant =
    "nothing is left of the matrix once it is centred; every variable is constant";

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

/// What to try, in order, until the residuals pass. SLEPc's thick-restart Lanczos is the last
/// resort, since it does not square the matrix. A solver that the user has named is the only one.
std::vector<Attempt> attempts_for(const TallMatrix& matrix, const SvdRequest& request,
                                  const Panels<float>* start) {
  const BlockRequest block{.rank = std::min(request.rank, matrix.coordinates.total()),
                           .tolerance = request.tolerance,
                           .max_iterations = request.max_iterations.value_or(default_iterations),
                           .seed = request.seed,
                           .stores_float32 = true,
                           .start = start,
                           .start_is_enough = request.start_is_enough,
                           .checkpoints = request.checkpoints};
  if (!request.type.empty()) return {{request.type, block}};
  return {{block_type, block}, {SVDTRLANCZOS, block}};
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

VerifiedSolve run_to_the_end(const TallMatrix& matrix, Attempt& attempt) {
  VerifiedSolve checked = run_slepc(matrix, attempt);
  if (checked.spectrum.outcome != Spectrum::Outcome::out_of_iterations) return checked;
  fail<NotConverged>(
      "the {} solver did not reach --tol {} in {} iterations; raise --iterations, loosen --tol, or "
      "choose another --solver",
      attempt.type, attempt.request.tolerance, checked.spectrum.iterations);
}

Svd solve_tall(const std::shared_ptr<const TallMatrix>& matrix, bool tall,
               const SvdRequest& request) {
  const Panels<float> start =
      request.start != nullptr ? start_panels(*matrix, *request.start, tall) : Panels<float>();
  Svd svd;
  double worst = 0;
  for (Attempt& attempt : attempts_for(*matrix, request, start.empty() ? nullptr : &start)) {
    VerifiedSolve checked = run_to_the_end(*matrix, attempt);
    auto& [spectrum, triplets, stored, was_projected] = checked;
    svd.iterations += spectrum.iterations;
    if (triplets.empty()) fail(all_constant);
    worst = checked.worst_residual();
    if (worst > request.tolerance) continue;

    svd.solver = was_projected ? "brand" : attempt.type;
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
      "loosen --tol, lower k, normalise the matrix, or use --solver auto",
      worst, request.tolerance);
}

/// SLEPc's solvers cannot find more values than a matrix has, and end in one way or another when
/// they are asked to. Whether that was the cause shows in what the block solver finds.
std::optional<Svd> solve_if_deficient(const std::shared_ptr<const TallMatrix>& matrix, bool tall,
                                      SvdRequest request) {
  request.type = block_type;
  request.checkpoints = nullptr;
  try {
    Svd svd = solve_tall(matrix, tall, request);
    if (std::ssize(svd.values) < std::min(request.rank, matrix->coordinates.total())) return svd;
  } catch (const Error&) {
    return std::nullopt;  // The first failure is the one to report.
  }
  return std::nullopt;
}

}  // namespace

Svd solve_svd(linalg::ColumnMatrix columns, const SvdRequest& request) {
  const bool tall = columns.is_tall();
  const std::shared_ptr<const TallMatrix> matrix = as_tall_matrix(std::move(columns), request);
  if (matrix->unit == 0 && request.centre) fail(all_constant);
  if (matrix->unit == 0)
    fail("every cell of the matrix is 0, so there is nothing to factor; check the weights");
  if (request.type.empty() || request.type == block_type) return solve_tall(matrix, tall, request);
  try {
    return solve_tall(matrix, tall, request);
  } catch (const NotConverged&) {
    std::optional<Svd> svd = solve_if_deficient(matrix, tall, request);
    if (!svd) throw;
    svd->notes.emplace_back(
        "the chosen --solver cannot work past the matrix's rank, so the block solver took over");
    return std::move(*svd);
  }
}

std::vector<double> singular_values(linalg::ColumnMatrix columns, const SvdRequest& request) {
  const std::shared_ptr<const TallMatrix> matrix = as_tall_matrix(std::move(columns), request);
  if (matrix->unit == 0) return {};
  Attempt attempt = attempts_for(*matrix, request, nullptr).front();
  attempt.takes_options = false;
  const VerifiedSolve checked = run_to_the_end(*matrix, attempt);
  std::vector<double> values;
  for (const Triplet& triplet : checked.triplets) values.push_back(triplet.value * matrix->unit);
  return values;
}

}  // namespace blendspace::svd
