#include <algorithm>
#include <cmath>

#include "core/simd.hpp"
#include "svd/checked.hpp"

namespace blendspace::svd {
namespace {

using simd::lanes;
using LaneValues = std::array<double, lanes>;

constexpr Index cells_ahead = 32;
/// How far a stored vector's squared length may be from 1. Rounding to float32 stays well within
/// it.
constexpr double length_tolerance = 1e-4;

/// Sums over the lines, for a short vector u, its stored long vector v, and the error
/// e = B u − divisor v. The residual for any value follows from the first three, without a new
/// pass.
enum Sum { long_squares, error_squares, error_along_long, long_probe, shifted, sum_count };

/// One panel's pass: forms each line's entry of v, and adds Bᵀv to `image`.
template <class T>
std::vector<double> sum_over_lines(const Twins& twins, const Buffer<T>& exact,
                                   const Buffer<T>& kept, const Buffer<double>* given,
                                   const LaneValues& divisors, bool rounds, Buffer<double>& image) {
  const TallMatrix& matrix = twins.matrix;
  const std::vector<double> exact_shift = twins.along_shift(exact, lanes);
  const std::vector<double> kept_shift = twins.along_shift(kept, lanes);
  LaneValues inverses{};
  for (int l = 0; l < lanes; ++l) inverses[l] = divisors[l] > 0 ? 1 / divisors[l] : 0;
  std::vector<double> totals(sum_count * lanes);
  simd::dispatch([&](auto width) {
    using L = simd::Lanes<double, width>;
    L sums[sum_count] = {};
    const Index count = matrix.lines.size();
    for (Index line = 0; line < count; ++line) {
      const double shift = matrix.is_centred() ? matrix.line_shift[line] : 0;
      const auto product = [&](const T* rows, const std::vector<double>& along) {
        L sum = -shift * L::load(along.data());
        matrix.for_each_cell(
            line, cells_ahead,
            [&](std::size_t at) { simd::prefetch(rows + twins.class_of(at) * lanes); },
            [&](std::size_t at, double value) {
              sum += value * L::load(rows + twins.class_of(at) * lanes);
            });
        return sum;
      };
      const L of_kept = product(kept.data(), kept_shift);
      L v = given != nullptr ? L::load(given->data() + line * lanes)
                             : (&exact == &kept ? of_kept : product(exact.data(), exact_shift)) *
                                   L::load(inverses.data());
      if (rounds) v = v.rounded();
      matrix.for_each_cell(
          line, cells_ahead,
          [to = image.data()](std::size_t at) {
            simd::prefetch(to + at * lanes);
            simd::prefetch(to + at * lanes + lanes / 2);
          },
          [&, to = image.data()](std::size_t at, double value) {
            (value * v).add_to(to + at * lanes);
          });
      const L e = of_kept - L::load(divisors.data()) * v;
      sums[long_squares] += v * v;
      sums[error_squares] += e * e;
      sums[error_along_long] += e * v;
      sums[long_probe] += sign_probe(matrix.lines.begin() + line) * v;
      sums[shifted] += shift * v;
    }
    for (int s = 0; s < sum_count; ++s) sums[s].store(&totals[s * lanes]);
  });
  matrix.comm.reduce_in_place(totals);
  return totals;
}

/// `image` is all zeros, before and after.
template <class T>
std::array<Triplet, lanes> measure_panel(const Twins& twins, const Buffer<T>& panel,
                                         const Buffer<double>* given, const LaneValues& divisors,
                                         bool rounds, Buffer<double>& image) {
  const TallMatrix& matrix = twins.matrix;
  Buffer<T> exact(twins.local_classes() * lanes);
  std::ranges::copy(panel, exact.begin());
  twins.append_ghosts(exact, lanes);
  const bool differs = rounds && std::is_same_v<T, double>;
  Buffer<T> rounded(differs ? exact.size() : 0);
  for (std::size_t i = 0; i < rounded.size(); ++i) rounded[i] = static_cast<float>(exact[i]);
  const Buffer<T>& kept = differs ? rounded : exact;
  const std::vector<double> sums =
      sum_over_lines(twins, exact, kept, given, divisors, rounds, image);
  matrix.add_ghosts(image.data(), lanes);

  const auto sum = [&](Sum which, int l) { return sums[which * lanes + l]; };
  LaneValues values{};
  for (int l = 0; l < lanes; ++l) {
    const double d = divisors[l];
    values[l] =
        std::sqrt(std::max(0.0, d * d * sum(long_squares, l) + 2 * d * sum(error_along_long, l) +
                                    sum(error_squares, l)));
  }
  std::array<double, 3 * std::size_t{lanes}> over_coordinates{};
  double* squares = over_coordinates.data();
  double* probes = squares + lanes;
  double* norms = probes + lanes;
  simd::dispatch([&](auto width) {
    using L = simd::Lanes<double, width>;
    L square{};
    L probe{};
    L norm{};
    for (Index i = 0; i < matrix.coordinates.size(); ++i) {
      const double shift = matrix.is_centred() ? matrix.coordinate_shift[i] : 0;
      const L u = L::load(&kept[twins.class_of(i) * lanes]);
      const L error = L::load(&image[i * lanes]) - shift * L::load(&sums[shifted * lanes]) -
                      L::load(values.data()) * u;
      L{}.store(&image[i * lanes]);
      square += error * error;
      probe += sign_probe(matrix.coordinates.begin() + i) * u;
      norm += u * u;
    }
    square.store(squares);
    probe.store(probes);
    norm.store(norms);
  });
  std::fill(image.begin() + matrix.coordinates.size() * lanes, image.end(), 0.0);
  matrix.comm.reduce_in_place(over_coordinates);

  std::array<Triplet, lanes> triplets{};
  for (int l = 0; l < lanes; ++l) {
    const double gap = divisors[l] - values[l];
    const double long_residual_squared = sum(error_squares, l) +
                                         2 * gap * sum(error_along_long, l) +
                                         gap * gap * sum(long_squares, l);
    // A vector that has lost its length must not pass for exact.
    const double residual =
        std::max(std::sqrt(std::max(long_residual_squared, squares[l])) / values[l],
                 std::abs(norms[l] - 1) > length_tolerance ? 1.0 : 0.0);
    triplets[l] = {0,
                   values[l],
                   residual,
                   divisors[l],
                   probes[l] < 0 ? -1.0 : 1.0,
                   sum(long_probe, l) < 0 ? -1.0 : 1.0};
  }
  return triplets;
}

}  // namespace

std::vector<Triplet> measure(const TallMatrix& matrix, const Spectrum& spectrum, Index rank,
                             Element stored, double tolerance) {
  const std::shared_ptr<const Twins> twins = classes_of(matrix, spectrum);
  std::vector<Triplet> all;
  Buffer<double> image(matrix.local_coordinates() * lanes, 0.0);
  for (std::size_t p = 0; p < spectrum.values.size() / lanes; ++p) {
    LaneValues divisors{};
    for (int l = 0; l < lanes; ++l) divisors[l] = std::max(0.0, spectrum.values[p * lanes + l]);
    const Buffer<double>* given =
        spectrum.long_vectors.empty() ? nullptr : &spectrum.long_vectors[p];
    const auto pass = [&](const auto& panels) {
      return measure_panel(*twins, panels[p], given, divisors, stored == Element::float32, image);
    };
    std::array<Triplet, lanes> triplets = std::visit(pass, spectrum.vectors);
    // The solver's values nearly always give long vectors of unit length, which saves a pass.
    if (std::ranges::any_of(triplets, [&](const Triplet& t) {
          return std::abs(t.divisor - t.value) > std::min(2e-5, 0.2 * tolerance) * t.value;
        })) {
      for (int l = 0; l < lanes; ++l) divisors[l] = triplets[l].value;
      triplets = std::visit(pass, spectrum.vectors);
    }
    for (int l = 0; l < lanes; ++l) {
      triplets[l].lane = p * lanes + l;
      if (spectrum.values[triplets[l].lane] >= 0) all.push_back(triplets[l]);
    }
  }
  std::ranges::stable_sort(all, std::greater(), &Triplet::value);
  all.resize(std::min<std::size_t>(all.size(), rank));
  return all;
}

}  // namespace blendspace::svd
