// A program that has messages in flight on MPI_COMM_WORLD while it builds a model.
#define OMPI_SKIP_MPICXX
#include <mpi.h>

#include <array>
#include <blendspace/blendspace.hpp>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const std::array<int, 4> tags{0, 1, 2, 3};
  for (const int& tag : tags) MPI_Send(&tag, 1, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD);

  blendspace::build({argv[1]}, {{"rank", "4"}, {"output", "m.h5"}});
  blendspace::Model("m.h5").similar({"c1's"});

  bool all_came = true;
  for (const int tag : tags) {
    int received = -1;
    MPI_Recv(&received, 1, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    all_came = all_came && received == tag;
  }
  MPI_Finalize();
  return all_came ? 0 : 1;
}
