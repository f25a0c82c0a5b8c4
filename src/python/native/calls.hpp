#pragma once

#include <pybind11/numpy.h>

#include <functional>
#include <mutex>
#include <span>

#include "core/index.hpp"

namespace blendspace::python {

namespace py = pybind11;
using Words = std::vector<std::string>;
template <class T>
using NumpyArray = py::array_t<T, py::array::c_style | py::array::forcecast>;

template <class T>
std::span<const T> view_of(const NumpyArray<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

/// Takes over the memory.
template <class T>
NumpyArray<T> matrix_of(std::vector<T> values, Index width) {
  auto* held = new std::vector<T>(std::move(values));
  const py::capsule owner(held, [](void* data) { delete static_cast<std::vector<T>*>(data); });
  return NumpyArray<T>({std::ssize(*held) / std::max<Index>(1, width), width}, held->data(), owner);
}

/// Runs `work` without the interpreter's lock, and stops it on Ctrl-C.
///
/// `watcher` is a `blendspace._watching.Watcher`. It is told of notes and progress meanwhile, and
/// of the warnings afterwards.
void run_unlocked(const py::object& watcher, const std::function<void()>& work);

/// MPI and PETSc serve one thread at a time. To be taken within `run_unlocked`.
std::unique_lock<std::timed_mutex> lock_mpi();

/// Adds `commands` and `run`, by which the package reaches every command.
void bind_commands(py::module_& module);
/// Adds what _tables.py needs to hand NumPy's columns to the readers.
void bind_frames(py::module_& module);
/// Adds `factor` and `self_communicator`. Only where models can be built.
void bind_factoring(py::module_& module);

}  // namespace blendspace::python
