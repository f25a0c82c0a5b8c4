#include <pybind11/stl.h>

#include <numeric>

#include "commands/ranks.hpp"
#include "core/log.hpp"
#include "parallel/runtime.hpp"
#include "python/native/calls.hpp"
#include "svd/svd.hpp"

namespace blendspace::python {
namespace {

std::vector<double> in_float64(const svd::SingularVectors& vectors, Index width) {
  const Index rows = vectors.owners.size();
  std::vector<double> all;
  all.reserve(rows * width);
  const auto append_as = [&]<class T>(T /*type*/) {
    constexpr Index slab_rows = 1024;
    std::vector<T> slab(slab_rows * width);
    for (Index first = 0; first < rows; first += slab_rows) {
      const Index count = std::min(slab_rows, rows - first);
      vectors.produce(first, count, slab.data());
      all.insert(all.end(), slab.begin(), slab.begin() + count * width);
    }
  };
  vectors.element == Element::float32 ? append_as(0.0F) : append_as(0.0);
  return all;
}

/// On this process alone. The matrix is as SciPy's CSC format has it, with each column's rows
/// ascending and without repeats. There are fewer values than were asked for if it has lower rank.
py::tuple factor(Index row_count, const NumpyArray<Index>& column_starts,
                 const NumpyArray<Index>& cell_rows, const NumpyArray<double>& cell_values,
                 Index rank, double tolerance, std::optional<Index> max_iterations,
                 std::uint64_t seed, bool centres, const py::object& watcher) {
  svd::SvdRequest asked{
      .rank = rank, .tolerance = tolerance, .seed = seed, .max_iterations = max_iterations};
  if (centres) asked.centre = svd::Observations::rows;
  std::vector<double> left;
  std::vector<double> found;
  std::vector<double> right;
  run_unlocked(watcher, [&, starts = view_of(column_starts), rows = view_of(cell_rows),
                         values = view_of(cell_values)] {
    const auto lock = lock_mpi();
    commands::claim_blas_buffer();
    parallel::run_until_exit();
    const parallel::PrivateComm alone(MPI_COMM_SELF);
    const parallel::Comm comm = alone.get();
    linalg::ColumnMatrix matrix{comm,
                                parallel::Partition::even(comm, row_count),
                                parallel::Partition::even(comm, std::ssize(starts) - 1),
                                Buffer<Index>(row_count),
                                {starts.begin(), starts.end()},
                                {rows.begin(), rows.end()},
                                {values.begin(), values.end()}};
    std::iota(matrix.touched_rows.begin(), matrix.touched_rows.end(), 0);
    const svd::Svd svd = svd::solve_svd(std::move(matrix), asked);
    for (const std::string& note : svd.notes) log::note(note);
    found = svd.values;
    left = in_float64(svd.left, std::ssize(found));
    right = in_float64(svd.right, std::ssize(found));
  });
  const Index width = std::ssize(found);
  return py::make_tuple(matrix_of(std::move(left), width), found,
                        matrix_of(std::move(right), width));
}

}  // namespace

void bind_factoring(py::module_& module) {
  module.def("factor", factor);
  module.def("self_communicator", [] {
    const py::gil_scoped_release unlocked;
    const auto lock = lock_mpi();
    parallel::run_until_exit();
    return MPI_Comm_c2f(MPI_COMM_SELF);
  });
}

}  // namespace blendspace::python
