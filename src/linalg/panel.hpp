#pragma once

#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "core/simd.hpp"
#include "linalg/dense.hpp"

namespace blendspace::linalg {

using simd::lanes;

/// This rank's rows of `lanes` vectors, interleaved, so that a row is a cache line or two.
template <class T>
using Panel = Buffer<T>;
template <class T>
using PanelList = std::vector<const Panel<T>*>;

template <class T>
PanelList<T> list_of(std::span<const Panel<T>> panels) {
  PanelList<T> list;
  for (const Panel<T>& panel : panels) list.push_back(&panel);
  return list;
}

/// Collective. [left...]ᵀ right, summed in float64 over short runs of rows.
template <class T>
Dense inner_products(parallel::Comm comm, const PanelList<T>& left, const Panel<T>& right);

/// Local. [outputs...] = [inputs...] `mixing`, or with `add` that much more. An output may be an
/// input too. Columns that `mixing` lacks are zeros, and a tile of zeros costs nothing.
template <class T>
void combine(const PanelList<T>& inputs, const Dense& mixing, std::span<Panel<T>> outputs,
             bool add = false);

/// Collective. Takes the span of `basis` out of `panel`, and returns the coefficients.
template <class T>
Dense project_out(parallel::Comm comm, const PanelList<T>& basis, Panel<T>& panel) {
  Dense along = inner_products(comm, basis, panel);
  combine<T>(basis, -along, {&panel, 1}, true);
  return along;
}

}  // namespace blendspace::linalg
