#include "svd/block/lanczos.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/error.hpp"

namespace blendspace::svd {

using linalg::DenseVector;
using linalg::list_of;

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

/// Makes `panel` orthonormal and orthogonal to all others, and returns what it was in terms of the
/// basis and of what it is now. Where it lacks rank, random vectors fill it up.
template <class T>
Dense Lanczos<T>::orthonormalize(Panel<T>& panel) {
  const parallel::Comm comm = gram.matrix().comm;
  PanelList<T> all = list_of<T>(locked);
  for (const Panel<T>& other : basis) all.push_back(&other);
  const Index others = std::ssize(all) * lanes;
  const Index in_basis = std::ssize(basis) * lanes;
  all.push_back(&panel);

  constexpr double lost = 16 * std::numeric_limits<T>::epsilon();
  // A pass leaves errors of about epsilon over the smallest value.
  constexpr double well_conditioned = 4e-3;
  constexpr int most_passes = 12;
  Dense was = Dense::Zero(in_basis + lanes, lanes);
  was.bottomRows(lanes).setIdentity();
  for (int pass = 0; pass < most_passes; ++pass) {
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
    was.topRows(in_basis) += along.bottomRows(in_basis) * was.bottomRows(lanes);
    was.bottomRows(lanes) =
        lengths.asDiagonal() * vectors.transpose() * norms.asDiagonal() * was.bottomRows(lanes);
    if (values.minCoeff() > well_conditioned) return was;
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
  orthonormalize(start);
  basis.push_back(std::move(start));
  projected.resize(lanes, 0);
}

template <class T>
void Lanczos<T>::step() {
  const auto dominant =
      list_of<T>(std::span(locked).first(filter.is_plain() ? 0 : dominant_panels));
  Panel<T> next = gram.polynomial(basis.back(), filter.roots(), filter.scale(), dominant);
  // With the recurrence's large terms gone first, one pass over the whole basis is enough.
  const auto recent = list_of<T>(std::span(basis).last(std::min<std::size_t>(2, basis.size())));
  const Dense recurrence = linalg::project_out(gram.matrix().comm, recent, next);
  Dense column = orthonormalize(next);
  column.middleRows(size() + lanes - recurrence.rows(), recurrence.rows()) += recurrence;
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
void Lanczos<T>::restart(const Ritz& ritz, Index panels) {
  const Index kept = panels * lanes;
  linalg::combine<T>(applied(), ritz.mixing.leftCols(kept), std::span(basis).first(panels));
  basis.erase(basis.begin() + panels, basis.end() - 1);
  Dense smaller = Dense::Zero(kept + lanes, kept);
  smaller.diagonal() = ritz.filtered_values.head(kept);
  smaller.bottomRows(lanes) = projected.bottomRows(lanes) * ritz.mixing.leftCols(kept);
  projected = std::move(smaller);
}

template <class T>
void Lanczos<T>::lock(const Ritz& ritz, Index count) {
  const std::span panels = std::span(basis).first(simd::padded(count) / lanes);
  linalg::combine<T>(applied(), ritz.mixing.leftCols(count), panels);
  for (Panel<T>& panel : panels) locked.push_back(std::move(panel));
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
