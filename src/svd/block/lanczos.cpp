#include "svd/block/lanczos.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "core/error.hpp"

namespace blendspace::svd {

using linalg::DenseVector;
using linalg::list_of;

namespace {

/// The loss of orthogonality along a panel, in roundings of the norm of its product. Builds of
/// real dumps show 0.1 to 0.3.
constexpr double error_per_rounding = 0.3;
/// A new panel may be this many times shorter than the last before the loss has to be mended.
constexpr double length_slack = 4;

/// The smallest singular value of a tile.
double shortest_length(parallel::Comm comm, const Dense& tile) {
  return std::sqrt(
      std::max(0.0, linalg::symmetric_eigenpairs(comm, tile.transpose() * tile).values[lanes - 1]));
}

}  // namespace

std::vector<double> ChebyshevFilter::roots() const {
  if (is_plain()) return {0};
  std::vector<double> roots;
  for (int i = degree - 1; i >= 0; --i)
    roots.push_back(cut * (1 + std::cos(std::numbers::pi * (i + 0.5) / degree)) / 2);
  // Leja's order: each next root is the farthest from those before it.
  for (auto next = roots.begin() + 1; next != roots.end(); ++next) {
    const auto distance = [&](double root) {
      double product = 1;
      for (auto before = roots.begin(); before != next; ++before)
        product *= std::abs(root - *before) / cut;
      return product;
    };
    std::iter_swap(next, std::ranges::max_element(next, roots.end(), {}, distance));
  }
  return roots;
}

double ChebyshevFilter::scale() const {
  return is_plain() ? 1 : 4 / cut * std::pow(0.5, 1.0 / degree);
}

double ChebyshevFilter::growth(double eigenvalue) const {
  return std::acosh(std::max(1.0, 2 * eigenvalue / cut - 1));
}

double ChebyshevFilter::eigenvalue(double filtered) const {
  if (is_plain()) return filtered;
  return cut * (1 + std::cosh(std::acosh(std::max(1.0, filtered)) / degree)) / 2;
}

double ChebyshevFilter::relative_residual(double filtered, double residual) const {
  const double above_the_rest = is_plain() ? filtered : filtered - 1;
  return above_the_rest > 0 ? residual / above_the_rest : std::numeric_limits<double>::infinity();
}

template <class T>
PanelList<T> Lanczos<T>::applied() const {
  return list_of<T>(std::span(basis).first(basis.size() - 1));
}

template <class T>
auto Lanczos<T>::against_all() const -> Reorthogonalisation {
  std::vector<Index> panels(basis.size());
  std::iota(panels.begin(), panels.end(), 0);
  return {panels};
}

/// After the recurrence, what is left along a panel of the basis is the rounding error of that
/// panel's own product, over the length of the new one. Each further step would multiply this by
/// the ratio of the two, but it stays level if every second step takes it out. So the steps between
/// take only the panels whose products were large: the first few, which hold the dominant vectors.
template <class T>
auto Lanczos<T>::against_needed() const -> Reorthogonalisation {
  const Index applied_panels = size() / lanes;
  if (applied_panels % 2 == 0) return against_all();
  // The first panel is coupled to the second, or after a restart to the one that waited then. The
  // Ritz vectors before that one carry the loss of the basis that they came from.
  Index last_coupled = applied_panels;
  while (last_coupled > 1 && projected.block(last_coupled * lanes, 0, lanes, lanes).isZero(0))
    --last_coupled;
  const double length =
      shortest_length(gram.matrix().comm, projected.bottomRightCorner(lanes, lanes));
  const auto error_along = [&](Index p) {
    return error_per_rounding * std::numeric_limits<T>::epsilon() *
           projected.middleCols(p * lanes, lanes).norm();
  };
  Reorthogonalisation against;
  for (Index p = 0; p <= applied_panels; ++p) {
    // The waiting panel's product is like that of the one before it.
    const double needed = error_along(std::min(p, applied_panels - 1)) / allowed_loss;
    if (p <= last_coupled || needed > length) {
      against.panels.push_back(p);
    } else {
      against.least_length = std::max(against.least_length, needed / length_slack);
    }
  }
  return against;
}

/// Makes `panel` orthonormal and orthogonal to the others, and returns what it was in terms of the
/// basis and of what it is now. Where it lacks rank, random vectors fill it up.
template <class T>
Dense Lanczos<T>::orthonormalize(Panel<T>& panel, Reorthogonalisation against) {
  const parallel::Comm comm = gram.matrix().comm;
  const Index in_basis = std::ssize(basis) * lanes;
  constexpr double lost = 16 * std::numeric_limits<T>::epsilon();
  // A pass leaves errors of about epsilon over the smallest value.
  constexpr double well_conditioned = 4e-3;
  constexpr int most_passes = 12;
  Dense was = Dense::Zero(in_basis + lanes, lanes);
  was.bottomRows(lanes).setIdentity();
  for (int pass = 0; pass < most_passes; ++pass, against = against_all()) {
    PanelList<T> all = list_of<T>(locked);
    for (const Index p : against.panels) all.push_back(&basis[p]);
    const Index others = std::ssize(all) * lanes;
    all.push_back(&panel);
    const Dense products = linalg::inner_products(comm, all, panel);
    const Dense along = products.topRows(others);
    const DenseVector norms = products.bottomRows(lanes).diagonal().cwiseSqrt();
    const DenseVector inverse = (norms.array() > 0).select(norms.cwiseInverse(), 0);
    const Dense rest = inverse.asDiagonal() *
                       (products.bottomRows(lanes) - along.transpose() * along) *
                       inverse.asDiagonal();
    const auto [values, vectors] = linalg::symmetric_eigenpairs(comm, rest);
    const DenseVector lengths = values.cwiseMax(lost).cwiseSqrt();
    const Dense turn = inverse.asDiagonal() * vectors * lengths.cwiseInverse().asDiagonal();
    Dense mixing(others + lanes, lanes);
    mixing << -along * turn, turn;
    linalg::combine<T>(all, mixing, {&panel, 1});
    for (Index row = std::ssize(locked) * lanes; const Index p : against.panels) {
      was.middleRows(p * lanes, lanes) += along.middleRows(row, lanes) * was.bottomRows(lanes);
      row += lanes;
    }
    was.bottomRows(lanes) =
        lengths.asDiagonal() * vectors.transpose() * norms.asDiagonal() * was.bottomRows(lanes);
    if (values.minCoeff() > well_conditioned &&
        (against.least_length == 0 ||
         shortest_length(comm, was.bottomRows(lanes)) >= against.least_length))
      return was;
    if (pass % 3 != 2 || values.minCoeff() > lost) continue;
    const Panel<T> fresh = random_panel();
    for (int l = 0; l < lanes; ++l) {
      if (values[l] > lost) continue;
      was.row(in_basis + l).setZero();
      for (std::size_t i = l; i < panel.size(); i += lanes) panel[i] = fresh[i];
    }
  }
  fail<NotConverged>("the block solver could not extend its basis; choose --solver trlanczos");
}

template <class T>
void Lanczos<T>::begin(Panel<T> start, ChebyshevFilter next_filter) {
  filter = next_filter;
  basis.clear();
  orthonormalize(start, {});
  basis.push_back(std::move(start));
  projected.resize(lanes, 0);
}

template <class T>
void Lanczos<T>::step() {
  const auto dominant =
      list_of<T>(std::span(locked).first(filter.is_plain() ? 0 : dominant_panels));
  Panel<T> next = gram.polynomial(basis.back(), filter.roots(), filter.scale(), dominant);
  // With the recurrence's large terms gone first, one pass over the whole basis is enough.
  // By symmetry, all but the last of them are known.
  Dense recurrence(size() + lanes, lanes);
  recurrence << projected.bottomRows(lanes).transpose(),
      linalg::inner_products<T>(gram.matrix().comm, {&basis.back()}, next);
  linalg::combine<T>(list_of<T>(basis), -recurrence, {&next, 1}, true);
  Dense column = orthonormalize(next, against_needed());
  column.topRows(recurrence.rows()) += recurrence;
  projected.conservativeResizeLike(Dense::Zero(column.rows(), size() + lanes));
  projected.rightCols(lanes) = column;
  basis.push_back(std::move(next));
}

template <class T>
Ritz Lanczos<T>::ritz() const {
  auto [filtered, mixing] =
      linalg::symmetric_eigenpairs(gram.matrix().comm, projected.topRows(size()));
  Ritz result{.values = filtered,
              .residuals = (projected.bottomRows(lanes) * mixing).colwise().norm(),
              .filtered_values = filtered,
              .mixing = mixing};
  for (Index i = 0; i < size(); ++i) {
    result.values[i] = filter.eigenvalue(filtered[i]);
    result.residuals[i] = filter.relative_residual(filtered[i], result.residuals[i]);
  }
  return result;
}

template <class T>
void Lanczos<T>::rotate(Dense mixing) {
  // A vector that converged early has nothing of the later panels but rounding.
  constexpr double negligible = std::numeric_limits<T>::epsilon();
  for (Index column = 0; column < mixing.cols(); column += lanes) {
    for (Index row = 0; row < mixing.rows(); row += lanes) {
      auto tile = mixing.block(row, column, lanes, std::min<Index>(lanes, mixing.cols() - column));
      if (tile.colwise().norm().maxCoeff() < negligible) tile.setZero();
    }
  }
  linalg::combine<T>(applied(), mixing,
                     std::span(basis).first(simd::padded(mixing.cols()) / lanes));
}

template <class T>
void Lanczos<T>::restart(const Ritz& ritz, Index panels) {
  const Index kept = panels * lanes;
  rotate(ritz.mixing.leftCols(kept));
  basis.erase(basis.begin() + panels, basis.end() - 1);
  Dense smaller = Dense::Zero(kept + lanes, kept);
  smaller.diagonal() = ritz.filtered_values.head(kept);
  smaller.bottomRows(lanes) = projected.bottomRows(lanes) * ritz.mixing.leftCols(kept);
  projected = std::move(smaller);
}

template <class T>
void Lanczos<T>::lock(const Ritz& ritz, Index count) {
  rotate(ritz.mixing.leftCols(count));
  for (Panel<T>& panel : std::span(basis).first(simd::padded(count) / lanes))
    locked.push_back(std::move(panel));
  for (Index i = 0; i < count; ++i) locked_values.push_back(std::max(0.0, ritz.values[i]));
  locked_values.resize(locked.size() * lanes, vacant);
  basis.clear();
}

template <class T>
Panel<T> Lanczos<T>::mixture(const Dense& mixing) const {
  Panel<T> panel(gram.rows() * lanes);
  linalg::combine<T>(applied(), mixing, {&panel, 1});
  return panel;
}

template struct Lanczos<float>;
template struct Lanczos<double>;

}  // namespace blendspace::svd
