#pragma once

#include <slepcsvd.h>

#include <exception>

#include "svd/block.hpp"

/// The block method as the SLEPc SVD type "block". Only this needs SLEPc's private header.
namespace blendspace::svd {

inline constexpr const char* block_type = "block";

/// What the type needs beyond SLEPc's own settings, and what it gives beyond SLEPc's results.
struct BlockContext {
  const linalg::TallMatrix& matrix;
  /// The rank, the tolerance and the iteration limit are taken from the SVD object.
  BlockRequest request;
  Spectrum spectrum;
  /// Exceptions cannot cross SVDSolve.
  std::exception_ptr failure;
};

/// Local.
void register_block_type();

/// Local. `svd` must have the block type, and not outlive `context`.
void attach(SVD svd, BlockContext& context);

}  // namespace blendspace::svd
