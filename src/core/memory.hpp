#pragma once

namespace blendspace {

/// The bytes that each of `processes` on this machine may use at most; less under `ulimit -v`.
double available_memory(int processes = 1);

}  // namespace blendspace
