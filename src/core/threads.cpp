#include "core/threads.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace blendspace {

double address_space_left() {
  const auto left_under = [](auto resource, int field_of_statm) {
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(resource, &limit);
    if (limit.rlim_cur == RLIM_INFINITY) return std::numeric_limits<double>::infinity();
    std::ifstream sizes("/proc/self/statm");
    double pages = 0;
    for (int field = 0; field <= field_of_statm; ++field) sizes >> pages;
    return static_cast<double>(limit.rlim_cur) - pages * static_cast<double>(sysconf(_SC_PAGESIZE));
  };
  constexpr int total_field = 0;
  constexpr int data_field = 5;
  return std::min(left_under(RLIMIT_AS, total_field), left_under(RLIMIT_DATA, data_field));
}

int threads_with_room(int wanted) {
  // Its stack and its heap take as much again as its buffer. Half of the room is kept for data.
  constexpr double bytes_per_thread = 2.0 * blas_buffer_bytes;
  const double further = std::max(0.0, address_space_left() / 2 / bytes_per_thread);
  return static_cast<int>(std::min<double>(std::max(wanted, 1), 1 + further));
}

int threads_that_start(int wanted) {
  std::mutex gate;
  std::vector<std::jthread> started;
  const std::lock_guard closed(gate);
  try {
    while (std::ssize(started) < wanted)
      started.emplace_back([&] { const std::lock_guard passing(gate); });
  } catch (const std::system_error&) {
    // That is the answer.
  }
  return static_cast<int>(started.size());
}

}  // namespace blendspace
