#pragma once

#include <pybind11/pybind11.h>

#include <functional>
#include <mutex>

namespace blendspace::python {

/// Runs `work` without the interpreter's lock, and stops it on Ctrl-C.
///
/// `watcher` is a `blendspace._watching.Watcher`. It is told of notes and progress meanwhile, and
/// of the warnings afterwards.
void run_unlocked(const pybind11::object& watcher, const std::function<void()>& work);

/// MPI and PETSc serve one thread at a time. To be taken within `run_unlocked`.
std::unique_lock<std::timed_mutex> lock_mpi();

}  // namespace blendspace::python
