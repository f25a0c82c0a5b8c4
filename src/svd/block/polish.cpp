#include "svd/block/polish.hpp"

#include <Eigen/Cholesky>

#include "svd/block/gram.hpp"

namespace blendspace::svd {
namespace {

/// Gram-Schmidt, so that a vector is never mixed into a larger and more exact one.
void orthonormalize_in_order(parallel::Comm comm, Panel<float>& panel) {
  Dense overlaps = linalg::inner_products<float>(comm, {&panel}, panel);
  // A vacant lane stays a lane of zeros.
  overlaps.diagonal() = (overlaps.diagonal().array() > 0).select(overlaps.diagonal(), 1);
  const Dense turn = overlaps.llt().matrixU().solve(Dense::Identity(lanes, lanes));
  linalg::combine<float>({&panel}, turn, {&panel, 1});
}

}  // namespace

void polish(const linalg::TallMatrix& matrix, Panels<float>& vectors) {
  Gram<float> gram(matrix);
  PanelList<float> done;
  for (Panel<float>& panel : vectors) {
    panel = gram.times(gram.placed(panel));
    if (!done.empty()) linalg::project_out(matrix.comm, done, panel);
    orthonormalize_in_order(matrix.comm, panel);
    done.push_back(&panel);
  }
  for (Panel<float>& panel : vectors) panel = gram.natural(panel);
}

}  // namespace blendspace::svd
