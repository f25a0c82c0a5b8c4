#include "core/launcher.hpp"

#include <cstdlib>

#include "core/strings.hpp"

namespace blendspace {
namespace {

/// The first of these environment variables that holds a number.
std::optional<Index> launcher_says(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name)) return parse_integer(value);
  }
  return std::nullopt;
}

std::optional<Index> launched_rank() {
  return launcher_says({"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"});
}

}  // namespace

bool launched() {
  return launched_rank() &&
         launcher_says({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) != 1;
}

bool has_launcher() {
  static const bool at_start = launched_rank().has_value();
  return at_start;
}

bool is_first_launched() { return launched_rank().value_or(0) == 0; }

}  // namespace blendspace
