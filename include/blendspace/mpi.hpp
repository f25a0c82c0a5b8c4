#pragma once

#include <mpi.h>

#include <functional>
#include <string>
#include <vector>

#include "blendspace/blendspace.hpp"
#include "blendspace/curation.hpp"

/// The commands that build a model or go through all of one, on the ranks of a communicator. Each
/// does what the command of its name does, with that command's flags as options.
///
/// Each is collective over `comm`, of which it uses a duplicate, so the caller's own messages are
/// safe. Ranks outside it take no part, and may build something else meanwhile. MPI is started
/// unless the caller has done so, and is then ended at exit. An Error is thrown on all ranks of
/// `comm` alike.
namespace blendspace {

/// Returns the model's path, which a recipe may have given.
BLENDSPACE_API std::string build(MPI_Comm comm, const std::vector<std::string>& sources,
                                 const BuildOptions& options);
BLENDSPACE_API void learn(MPI_Comm comm, const std::string& model, const BuildOptions& options);
BLENDSPACE_API void update(MPI_Comm comm, const std::string& model,
                           const std::vector<std::string>& added, const BuildOptions& options);
BLENDSPACE_API Tuned tune(MPI_Comm comm, const std::vector<std::string>& sources,
                          const BuildOptions& options);
BLENDSPACE_API Sweep sweep(MPI_Comm comm, const std::vector<std::string>& sources,
                           const BuildOptions& options);
BLENDSPACE_API SplitCounts split(MPI_Comm comm, const std::vector<std::string>& sources,
                                 const BuildOptions& options);

/// These four give each result in turn to `take`, on the first rank of `comm`, and return their
/// warnings.
BLENDSPACE_API std::vector<std::string> complete(
    MPI_Comm comm, const std::string& model, const CompleteJob& job,
    const std::function<void(const MissingAssertion&)>& take);
BLENDSPACE_API std::vector<std::string> audit(
    MPI_Comm comm, const std::string& model, const AuditJob& job,
    const std::function<void(const DoubtfulAssertion&)>& take);
BLENDSPACE_API std::vector<std::string> align(
    MPI_Comm comm, const std::string& model, const AlignJob& job,
    const std::function<void(const Correspondence&)>& take);
BLENDSPACE_API std::vector<std::string> duplicates(
    MPI_Comm comm, const std::string& model, const DuplicatesJob& job,
    const std::function<void(const DuplicatePair&)>& take);

/// `build --dry-run`, for a job of at least `ranks` ranks. It is not collective.
BLENDSPACE_API BuildEstimate estimate_build(const std::vector<std::string>& sources,
                                            const BuildOptions& options, int ranks = 1);

}  // namespace blendspace
