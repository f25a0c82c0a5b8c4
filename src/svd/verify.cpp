#include <algorithm>
#include <cmath>

#include "core/simd.hpp"
#include "svd/checked.hpp"

namespace blendspace::svd {
namespace {

using linalg::TallMatrix;
using simd::lanes;
using LaneValues = std::array<double, lanes>;

constexpr Index cells_ahead = 32;
/// How far a stored vector's squared length may be from 1. Rounding to float32 stays well within
/// it.
constexpr double length_tolerance = 1e-4;

/// The empty statement keeps GCC from deleting a loop that only prefetches.
inline void fetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

/// For each of `width` vectors, its product with the shift that centring takes from every line.
template <class T>
std::vector<double> along_shift(const TallMatrix& matrix, const Buffer<T>& rows,
                                std::size_t width) {
  std::vector<double> sums(width, 0.0);
  if (!matrix.is_centred()) return sums;
  for (std::size_t i = 0; i < matrix.coordinate_shift.size(); ++i) {
    for (std::size_t l = 0; l < width; ++l)
      sums[l] += matrix.coordinate_shift[i] * rows[i * width + l];
  }
  matrix.comm.reduce_in_place(sums);
  return sums;
}

/// Sums over the lines, for a short vector u, its stored long vector v, and the error
/// e = B u − divisor v. The residual for any value follows from the first three, without a new
/// pass.
enum Sum { long_squares, error_squares, error_along_long, long_probe, shifted, sum_count };

/// One panel's pass: forms each line's entry of v, and adds Bᵀv to `image`.
template <class T>
std::vector<double> sum_over_lines(const TallMatrix& matrix, const Buffer<T>& exact,
                                   const Buffer<T>& kept, const Buffer<double>* given,
                                   const LaneValues& divisors, bool rounds, Buffer<double>& image) {
  const std::vector<double> exact_shift = along_shift(matrix, exact, lanes);
  const std::vector<double> kept_shift = along_shift(matrix, kept, lanes);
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
            line, cells_ahead, [&](std::size_t at) { fetch(rows + at * lanes); },
            [&](std::size_t at, double value) { sum += value * L::load(rows + at * lanes); });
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
            fetch(to + at * lanes);
            fetch(to + at * lanes + lanes / 2);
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

template <class T>
std::array<Triplet, lanes> measure_panel(const TallMatrix& matrix, const Buffer<T>& panel,
                                         const Buffer<double>* given, const LaneValues& divisors,
                                         bool rounds, Buffer<double>& image) {
  Buffer<T> exact(matrix.local_coordinates() * lanes);
  std::ranges::copy(panel, exact.begin());
  matrix.append_ghosts(exact, lanes);
  const bool differs = rounds && std::is_same_v<T, double>;
  Buffer<T> rounded(differs ? exact.size() : 0);
  for (std::size_t i = 0; i < rounded.size(); ++i) rounded[i] = static_cast<float>(exact[i]);
  const Buffer<T>& kept = differs ? rounded : exact;
  std::ranges::fill(image, 0.0);
  const std::vector<double> sums =
      sum_over_lines(matrix, exact, kept, given, divisors, rounds, image);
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
  for (Index i = 0; i < matrix.coordinates.size(); ++i) {
    const double shift = matrix.is_centred() ? matrix.coordinate_shift[i] : 0;
    const double probe = sign_probe(matrix.coordinates.begin() + i);
    for (int l = 0; l < lanes; ++l) {
      const double u = kept[i * lanes + l];
      const double error = image[i * lanes + l] - shift * sum(shifted, l) - values[l] * u;
      squares[l] += error * error;
      probes[l] += probe * u;
      norms[l] += u * u;
    }
  }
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

/// The short vectors of the triplets, row-major and padded, with the ghosts' rows.
template <class T>
Buffer<T> gather_rows(const TallMatrix& matrix, const Panels<T>& panels,
                      const std::vector<Triplet>& triplets, const std::vector<double>& signs) {
  const std::size_t width = simd::padded(triplets.size());
  Buffer<T> rows;
  rows.reserve(matrix.local_coordinates() * width);
  rows.resize(matrix.coordinates.size() * width);
  std::vector<const T*> sources;
  sources.reserve(triplets.size());
  for (const Triplet& triplet : triplets)
    sources.push_back(panels[triplet.lane / lanes].data() + triplet.lane % lanes);
  for (Index i = 0; i < matrix.coordinates.size(); ++i) {
    T* row = &rows[i * width];
    for (std::size_t j = 0; j < sources.size(); ++j)
      row[j] = static_cast<T>(signs[j]) * sources[j][i * lanes];
    std::fill(row + sources.size(), row + width, T{0});
  }
  return rows;
}

template <class T, class Out>
void produce_lines(const TallMatrix& matrix, const Buffer<T>& rows,
                   const std::vector<double>& along, const std::vector<double>& inverses,
                   std::size_t rank, Index first, Index count, Out* out) {
  const std::size_t stride = inverses.size();
  std::vector<double> sums(stride);
  simd::dispatch([&](auto width) {
    using L = simd::Lanes<double, width>;
    for (Index line = first; line < first + count; ++line, out += rank) {
      const double shift = matrix.is_centred() ? matrix.line_shift[line] : 0;
      for (std::size_t l = 0; l < stride; l += lanes) (-shift * L::load(&along[l])).store(&sums[l]);
      matrix.for_each_cell(
          line, cells_ahead / 4,
          [&](std::size_t at) {
            for (std::size_t l = 0; l < stride; l += lanes) fetch(&rows[at * stride + l]);
          },
          [&, to = sums.data()](std::size_t at, double value) {
            const T* row = &rows[at * stride];
            for (std::size_t l = 0; l < stride; l += lanes)
              (value * L::load(row + l)).add_to(to + l);
          });
      for (std::size_t l = 0; l < rank; ++l) out[l] = static_cast<Out>(sums[l] * inverses[l]);
    }
  });
}

/// Calls `produce` with the output as numbers of the stored type.
template <class Produce>
SingularVectors typed(const parallel::Partition& owners, Element stored, Produce produce) {
  return {owners, stored, [=](Index first, Index count, void* out) {
            if (stored == Element::float32) return produce(first, count, static_cast<float*>(out));
            produce(first, count, static_cast<double*>(out));
          }};
}

}  // namespace

std::vector<Triplet> measure(const TallMatrix& matrix, const Spectrum& spectrum, Index rank,
                             Element stored, double tolerance) {
  std::vector<Triplet> all;
  Buffer<double> image(matrix.local_coordinates() * lanes);
  for (std::size_t p = 0; p < spectrum.values.size() / lanes; ++p) {
    LaneValues divisors{};
    for (int l = 0; l < lanes; ++l) divisors[l] = std::max(0.0, spectrum.values[p * lanes + l]);
    const Buffer<double>* given =
        spectrum.long_vectors.empty() ? nullptr : &spectrum.long_vectors[p];
    const auto pass = [&](const auto& panels) {
      return measure_panel(matrix, panels[p], given, divisors, stored == Element::float32, image);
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

BothSides vectors_of(const std::shared_ptr<const TallMatrix>& matrix, Spectrum spectrum,
                     const std::vector<Triplet>& triplets, Element stored, bool signed_by_long,
                     bool wants_long) {
  const std::size_t rank = triplets.size();
  const std::size_t stride = simd::padded(rank);
  std::vector<double> signs;
  std::vector<double> inverses(stride, 0.0);
  for (const Triplet& triplet : triplets) {
    inverses[signs.size()] = 1 / triplet.divisor;
    signs.push_back(signed_by_long ? triplet.long_sign : triplet.short_sign);
  }
  BothSides sides = std::visit(
      [&]<class T>(Panels<T>& panels) -> BothSides {
        const auto rows =
            std::make_shared<Buffer<T>>(gather_rows(*matrix, panels, triplets, signs));
        release(panels);
        if (wants_long) matrix->append_ghosts(*rows, stride);
        return {typed(matrix->coordinates, stored,
                      [=](Index first, Index count, auto* out) {
                        for (Index i = 0; i < count; ++i)
                          std::copy_n(&(*rows)[(first + i) * stride], rank, out + i * rank);
                      }),
                typed(matrix->lines, stored,
                      [=, along = along_shift(*matrix, *rows, stride)](Index first, Index count,
                                                                       auto* out) {
                        produce_lines(*matrix, *rows, along, inverses, rank, first, count, out);
                      })};
      },
      spectrum.vectors);
  if (!wants_long) sides.over_lines.produce = nullptr;
  if (!wants_long || spectrum.long_vectors.empty()) return sides;
  const auto given = std::make_shared<Panels<double>>(std::move(spectrum.long_vectors));
  sides.over_lines = typed(matrix->lines, stored, [=](Index first, Index count, auto* out) {
    for (Index i = first; i < first + count; ++i) {
      for (std::size_t j = 0; j < rank; ++j)
        *out++ =
            signs[j] * (*given)[triplets[j].lane / lanes][i * lanes + triplets[j].lane % lanes];
    }
  });
  return sides;
}

}  // namespace blendspace::svd
