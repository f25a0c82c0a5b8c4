// Odd and even ranks each build, update and study a model of their own, at the same time.
#define OMPI_SKIP_MPICXX
#include <mpi.h>
#include <blendspace/mpi.hpp>

#include <iostream>
#include <string>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  const std::string own = argv[1 + rank % 2];
  const std::string other = argv[2 - rank % 2];

  // One half's failure must leave the other at work.
  bool was_refused = rank % 2 == 0;
  try {
    if (rank % 2 == 1) blendspace::build(half, {"missing.tsv"}, {{"output", "never.h5"}});
  } catch (const blendspace::InputError&) {
    was_refused = true;
  }
  blendspace::build(half, {own}, {{"rank", "4"}, {"output", own + ".h5"}});
  blendspace::update(half, own + ".h5", {other}, {{"output", own + ".both.h5"}});
  const auto swept = blendspace::sweep(half, {own, other}, {{"points", "3"}});
  const auto parts = blendspace::split(half, {own}, {{"output", own + ".parts"}});
  const auto tuned = blendspace::tune(MPI_COMM_WORLD, {argv[1], argv[2]},
                                      {{"rank", "4"}, {"output", "tuned.toml"}});
  if (rank == 0)
    std::cout << swept.points.size() << ' ' << parts.test << ' ' << tuned.parts.size() << '\n';

  MPI_Comm_free(&half);
  MPI_Finalize();
  return was_refused ? 0 : 1;
}
