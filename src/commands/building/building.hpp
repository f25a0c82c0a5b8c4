#pragma once

#include "blendspace/mpi.hpp"
#include "commands/request.hpp"
#include "core/printable.hpp"
#include "parallel/runtime.hpp"
#include "recipe/settings.hpp"

/// What the commands that run on ranks share.
namespace blendspace::commands {

/// Completes a command that takes sources and a recipe. After its own arguments it gains one for
/// each other key of a recipe that is `wanted`; recipe/ describes and checks those.
Command with_recipe(Command command, const std::function<bool(const std::string&)>& wanted);

/// For where several models are tried, or one is changed: all keys but those that serve one build,
/// and but `unwanted`.
std::function<bool(const std::string&)> shared_keys_but(std::vector<std::string> unwanted);

recipe::Settings settings_of(const Request& request);
inline recipe::Recipe recipe_of(const Request& request) {
  return recipe::make_recipe(request.words, settings_of(request));
}

/// For the function of blendspace/mpi.hpp that is named as the command.
/// @throws UsageError for an option that the command lacks.
Request request_of(const std::string& command, std::vector<std::string> words,
                   const BuildOptions& options);

/// Collective. Replies to a program with what `info` says of a model that has been written.
void describe_output(const std::string& path, const Request& request, Reply& reply);

Argument dry_run_flag();
/// Collective. Replies with what `estimate` gives for the ranks that have been launched.
void reply_with_estimate(const Request& request,
                         const std::function<BuildEstimate(int ranks)>& estimate, Reply& reply);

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
  const parallel::RankGroup group(comm);
  try {
    return work(group.comm());
  } catch (const std::exception& caught) {
    if (group.all_failed()) throw;
    const Error error = as_error(caught);
    fmt::print(stderr, "blendspace: error: {}\n", printable(error.what()));
    group.abort(error.exit_code());
  }
}

}  // namespace blendspace::commands
