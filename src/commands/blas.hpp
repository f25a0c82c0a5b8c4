#pragma once

/// OpenBLAS within the limits of the process. It does not report running out of them.
namespace blendspace::commands {

/// Has it map the memory that it works in, while there is room. It keeps that for later calls.
/// @throws InputError if there is none.
void claim_blas_buffer();

/// Gives it a thread for each processor, or as many as its variables and the limits allow.
void start_blas_threads();

}  // namespace blendspace::commands
