#pragma once

namespace blendspace {

/// The bytes that this process may use at most: the machine's, or less under `ulimit -v`.
double available_memory();

}  // namespace blendspace
