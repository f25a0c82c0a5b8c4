#pragma once

#include <fmt/format.h>

#include "commands/request.hpp"
#include "core/printable.hpp"
#include "parallel/runtime.hpp"

namespace blendspace::commands {

inline MPI_Comm comm_of(const Request& request) {
  return MPI_Comm_f2c(request.ranks->communicator());
}

/// Returns `work(a private copy of comm)`. An error that only some ranks meet ends the process,
/// since the others would wait for ever.
template <class Work>
auto on_all_ranks(MPI_Comm comm, Work work) {
  if (comm == MPI_COMM_NULL)
    fail<UsageError>(
        "the communicator is MPI_COMM_NULL; call this only on the ranks that take part");
  parallel::run_until_exit();
  const parallel::Crew crew(comm);
  try {
    return work(crew.comm());
  } catch (const std::exception& caught) {
    if (crew.all_failed()) throw;
    const Error error = as_error(caught);
    fmt::print(stderr, "blendspace: error: {}\n", printable(error.what()));
    crew.abort(error.exit_code());
  }
}

}  // namespace blendspace::commands
