#pragma once

#include <pybind11/pybind11.h>

namespace blendspace::python {

/// What _tables.py needs to hand NumPy's columns to the readers. _native.pyi describes it.
void bind_frames(pybind11::module_& module);

}  // namespace blendspace::python
