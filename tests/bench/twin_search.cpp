// Prints what the search for twins costs beside a whole solve, on a matrix that has none.
// Usage: twin_search FILE K...   FILE is a tall matrix in PETSc's binary format.
#include "core/log.hpp"
#include "core/strings.hpp"
#include "parallel/runtime.hpp"
#include "svd/checked.hpp"

#include <cblas.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

int main(int count, char** words) {
  using namespace blendspace;
  using linalg::check;
  const parallel::Runtime runtime;
  const auto comm = parallel::Comm::world();
  openblas_set_num_threads(1);
  linalg::start_petsc(comm, {});
  linalg::Owned<PetscViewer, PetscViewerDestroy> file;
  linalg::OwnedMat stored;
  check(PetscViewerBinaryOpen(comm.get(), words[1], FILE_MODE_READ, file.out()));
  check(MatCreate(comm.get(), stored.out()));
  check(MatLoad(stored.get(), file.get()));
  const linalg::TallMatrix matrix(stored.get());

  std::array<double, 5> searches{};
  Index classes = 0;
  for (double& seconds : searches) {
    const Stopwatch watch;
    classes = svd::find_twins(matrix, svd::BlockRequest().tolerance)->classes.total();
    seconds = comm.max(watch.seconds());
  }
  std::ranges::sort(searches);
  const double search = searches[searches.size() / 2];
  for (const char* word : std::span(words, count).subspan(2)) {
    const Stopwatch watch;
    svd::solve_and_check(matrix, {.rank = parse_integer(word).value_or(1), .merges_twins = false});
    const double solve = comm.max(watch.seconds());
    if (!comm.is_root()) continue;
    fmt::print("{} of {} classes, {} ranks, k = {}: search {:.3f} s, solve {:.2f} s, {:.1f}%\n",
               classes, matrix.coordinates.total(), comm.size(), word, search, solve,
               100 * search / solve);
  }
}
