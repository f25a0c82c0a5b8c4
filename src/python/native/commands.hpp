#pragma once

#include <pybind11/pybind11.h>

namespace blendspace::python {

/// Adds `commands`, `run` and `ask_each`, by which the package reaches every command.
void bind_commands(pybind11::module_& module);

}  // namespace blendspace::python
