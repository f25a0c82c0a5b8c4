#pragma once

#include <filesystem>

#include "parallel/comm.hpp"

/// Spreading a file over the storage targets of a parallel file system.
namespace blendspace::store {

/// Collective. How many targets BLENDSPACE_STRIPES asks for, or 0.
Index wanted_stripes(parallel::Comm comm);

/// Local. MPI drops a hint that it has no driver for, so this asks the file system what came of it.
/// It warns once for each process.
void warn_unless_striped(const std::filesystem::path& file, Index wanted);

}  // namespace blendspace::store
