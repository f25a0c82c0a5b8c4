#include "core/memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

namespace blendspace {

double available_memory(int processes) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return std::min(static_cast<double>(limit.rlim_cur),
                  static_cast<double>(sysconf(_SC_PHYS_PAGES)) *
                      static_cast<double>(sysconf(_SC_PAGE_SIZE)) / processes);
}

}  // namespace blendspace
