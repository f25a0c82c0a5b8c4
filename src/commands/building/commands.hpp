#pragma once

#include <string>
#include <vector>

#include "api/building/options.hpp"
#include "blendspace/mpi.hpp"
#include "commands/command.hpp"

namespace blendspace::cli {

Command build_command();
Command learn_command();
Command split_command();
Command sweep_command();
Command tune_command();
Command update_command();
Command complete_command();
Command audit_command();
Command align_command();

/// `own`, and then a flag for each other key of a recipe that the task takes.
std::vector<Flag> recipe_flags(api::Task task, const std::vector<Flag>& own);

/// The flags that were given, but for those about printing.
BuildOptions options_of(const Arguments& arguments);

/// With --json, what `info` says of the model that has been written.
void describe_output(const std::string& path, const Arguments& arguments, const Ranks& ranks);

inline MPI_Comm comm_of(const Ranks& ranks) { return MPI_Comm_f2c(ranks.communicator()); }

}  // namespace blendspace::cli
