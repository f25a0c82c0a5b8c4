#pragma once

#include <cstddef>
#include <span>

/// The dense loops of the block solver, on one process. A *panel* is `lanes` vectors, interleaved,
/// and a *tile* is `lanes` × `lanes` numbers by rows.
namespace blendspace::simd {

/// Adds rightᵀ left to a tile of `sums` for each left panel. Only short runs of rows are summed in
/// T.
template <class T>
void add_inner_products(std::span<const T* const> left, const T* right, std::size_t rows,
                        double* sums);

/// Sets each output to the sum of the inputs times their tiles, or with `add` adds that. `tiles`
/// has those of the first output, then of the second, and so on. Tiles of zeros cost nothing. An
/// output may be an input too.
template <class T>
void mix_panels(std::span<const T* const> inputs, const T* tiles, std::span<T* const> outputs,
                std::size_t rows, bool add);

}  // namespace blendspace::simd
