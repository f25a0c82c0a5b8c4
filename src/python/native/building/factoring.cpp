#include "python/native/factoring.hpp"

#include <numeric>

#include "commands/blas.hpp"
#include "core/log.hpp"
#include "parallel/runtime.hpp"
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

}  // namespace

const char* why_only_asking() { return nullptr; }

int self_communicator() {
  parallel::run_until_exit();
  return MPI_Comm_c2f(MPI_COMM_SELF);
}

Factored factor(const CscMatrix& given, const FactoringRequest& request) {
  commands::claim_blas_buffer();
  parallel::run_until_exit();
  const parallel::PrivateComm alone(MPI_COMM_SELF);
  const parallel::Comm comm = alone.get();
  linalg::ColumnMatrix matrix{comm,
                              parallel::Partition::even(comm, given.row_count),
                              parallel::Partition::even(comm, std::ssize(given.starts) - 1),
                              Buffer<Index>(given.row_count),
                              {given.starts.begin(), given.starts.end()},
                              {given.rows.begin(), given.rows.end()},
                              {given.values.begin(), given.values.end()}};
  std::iota(matrix.touched_rows.begin(), matrix.touched_rows.end(), 0);
  svd::SvdRequest asked{.rank = request.rank,
                        .tolerance = request.tolerance,
                        .seed = request.seed,
                        .max_iterations = request.max_iterations};
  if (request.centres) asked.centre = svd::Observations::rows;
  const svd::Svd svd = svd::solve_svd(std::move(matrix), asked);
  for (const std::string& note : svd.notes) log::note(note);
  const Index width = std::ssize(svd.values);
  return {svd.values, in_float64(svd.left, width), in_float64(svd.right, width)};
}

}  // namespace blendspace::python
