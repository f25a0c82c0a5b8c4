#pragma once

#include <filesystem>

namespace blendspace {

/// The bytes that each of `processes` on this machine may use at most. It heeds `ulimit -v`, and
/// the control groups by which Slurm and containers limit a job.
double available_memory(int processes = 1);

/// The processors that this process may run on.
int available_cores();

/// The tightest memory limit of this process's control group and those above it, of version 1 or 2;
/// infinity if there is none. The kernel's files are sought under `root`.
double control_group_limit(const std::filesystem::path& root = "/");

}  // namespace blendspace
