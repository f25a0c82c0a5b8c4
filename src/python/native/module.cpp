#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include "blendspace/blendspace.hpp"
#include "commands/ranks.hpp"
#include "core/log.hpp"
#include "python/native/calls.hpp"
#include "python/native/commands.hpp"
#include "python/native/factoring.hpp"
#include "python/native/frames.hpp"

/// The C++ half of the package. _native.pyi describes it.
namespace blendspace::python {
namespace {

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

Words gather(const std::string& mine, std::optional<int> communicator, const py::object& watcher) {
  Words all;
  run_unlocked(watcher, [&] {
    const auto lock = lock_mpi();
    const std::unique_ptr<commands::Ranks> ranks = commands::borrow_ranks(communicator);
    all = ranks->all_gather({mine});
    // Where this rank is among them, for the caller.
    all.push_back(std::to_string(ranks->rank()));
  });
  return all;
}

py::tuple vectors_of(const Model& model, std::optional<Words> labels, const std::string& kind,
                     const std::string& scale, const std::string& source, bool aligned,
                     const py::object& watcher) {
  Vectors vectors;
  run_unlocked(watcher, [&] {
    vectors = model.vectors({"", kind, scale, source, aligned, std::move(labels)});
    for (const std::string& warning : vectors.warnings) log::warn(warning);
  });
  return py::make_tuple(vectors.labels, matrix_of(std::move(vectors.values), vectors.width));
}

NumpyArray<float> place_counts(const Model& model, const NumpyArray<Index>& starts,
                               const NumpyArray<Index>& terms, const NumpyArray<double>& counts,
                               const py::object& watcher) {
  std::vector<float> placed;
  run_unlocked(watcher,
               [&, first = view_of(starts), term = view_of(terms), count = view_of(counts)] {
                 Progress progress("placing");
                 for (std::size_t d = 0; d + 1 < first.size(); ++d) {
                   progress.update(static_cast<double>(d), static_cast<double>(first.size()));
                   NewItem document{std::to_string(d)};
                   for (Index i = first[d]; i < first[d + 1]; ++i)
                     document.cells.emplace_back(std::to_string(term[i]), count[i]);
                   std::ranges::copy(model.ask(InferQuestion{document, 0}).results.front().vector,
                                     std::back_inserter(placed));
                 }
               });
  return matrix_of(std::move(placed), model.summary().rank);
}

py::tuple factor_columns(Index row_count, const NumpyArray<Index>& starts,
                         const NumpyArray<Index>& rows, const NumpyArray<double>& values,
                         Index rank, double tolerance, std::optional<Index> max_iterations,
                         std::uint64_t seed, bool centres, const py::object& watcher) {
  const CscMatrix columns{row_count, view_of(starts), view_of(rows), view_of(values)};
  Factored factored;
  run_unlocked(watcher, [&] {
    const auto lock = lock_mpi();
    factored = factor(columns, {rank, tolerance, max_iterations, seed, centres});
  });
  const Index width = std::ssize(factored.values);
  return py::make_tuple(matrix_of(std::move(factored.left), width), factored.values,
                        matrix_of(std::move(factored.right), width));
}

void raise_in_python(std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param)
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const py::object made = py::module_::import("blendspace._errors")
                                .attr("error_for")(error.exit_code(), py::bytes(error.what()));
    PyErr_SetObject(py::type::handle_of(made).ptr(), made.ptr());
  }
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  py::register_local_exception_translator(raise_in_python);
  module.attr("version") = version();
  module.attr("why_only_asking") = why_only_asking();
  py::class_<Model, std::shared_ptr<Model>>(module, "Model")
      .def(py::init<const std::string&>())
      .def("method", &Model::method)
      .def("recipe", &Model::recipe)
      .def("has_relations", [](const Model& model) { return !model.summary().relations.empty(); })
      .def("vectors", vectors_of)
      .def("place_counts", place_counts);
  bind_frames(module);
  bind_commands(module);
  module.def("gather", gather);
  module.def("self_communicator", [] {
    const py::gil_scoped_release unlocked;
    const auto lock = lock_mpi();
    return self_communicator();
  });
  module.def("factor", factor_columns);
}

}  // namespace blendspace::python
