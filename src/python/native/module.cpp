#include <pybind11/stl.h>

#include "blendspace/blendspace.hpp"
#include "commands/ranks.hpp"
#include "core/log.hpp"
#include "python/native/calls.hpp"

/// The C++ half of the package. _native.pyi describes it.
namespace blendspace::python {
namespace {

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
#if BLENDSPACE_CAN_BUILD
  module.attr("why_only_asking") = py::none();
  bind_factoring(module);
#else
  constexpr const char* why =
      "this Blendspace was installed without MPI, PETSc and SLEPc, so it can ask models but cannot "
      "build or factor; install those, and then install it again";
  module.attr("why_only_asking") = why;
  for (const char* name : {"factor", "self_communicator"})
    module.def(name, [](const py::args& /*unused*/) { throw UsageError(why); });
#endif
}

}  // namespace blendspace::python
