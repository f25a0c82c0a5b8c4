#include "core/memory.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>

#include "core/strings.hpp"

namespace blendspace {

double control_group_limit(const std::filesystem::path& root) {
  double tightest = std::numeric_limits<double>::infinity();
  std::ifstream groups(root / "proc/self/cgroup");
  // A line is NUMBER:CONTROLLERS:PATH, and version 2 names no controllers.
  for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                               std::getline(groups, controllers, ':') &&
                                               std::getline(groups, group);) {
    const bool is_version_2 = controllers.empty();
    if (!is_version_2 && std::ranges::count(split(controllers, ','), "memory") == 0) continue;
    // A container may see its own group as the top one, so a level that is missing is passed over.
    for (auto level = std::filesystem::path(group).relative_path();; level = level.parent_path()) {
      std::ifstream file(root / "sys/fs/cgroup" / controllers / level /
                         (is_version_2 ? "memory.max" : "memory.limit_in_bytes"));
      if (double limit = 0; file >> limit) tightest = std::min(tightest, limit);
      if (level.empty()) break;
    }
  }
  return tightest;
}

int available_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

double available_memory(int processes) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  const double machine =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGE_SIZE));
  return std::min(static_cast<double>(limit.rlim_cur),
                  std::min(machine, control_group_limit()) / processes);
}

}  // namespace blendspace
