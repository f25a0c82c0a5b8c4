#include "program/loading.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <string_view>

#include "core/error.hpp"
#include "core/threads.hpp"

namespace blendspace {
namespace {

/// What the process was given.
cpu_set_t given_processors;
struct sigaction given_hangup;
int given_output = -1;

/// A closed standard stream would hand its number to the next file that is opened, which would
/// then be read as queries or written over. Its stand-in fails every use, as it would have.
void fill_closed_streams() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0)
      open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

/// OpenBLAS starts a thread for each processor. Under `ulimit -u` it then kills the process, and
/// under `ulimit -v` it never ends. So it is shown only one.
void hide_processors() {
  if (sched_getaffinity(0, sizeof given_processors, &given_processors) != 0) return;
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
}

/// Later versions of OpenBLAS map a buffer at once, and try for ever if there is no room.
void require_room_for_blas() {
  // For the stack and the heap of a thread that another library starts first.
  constexpr std::size_t spare_bytes = 80 << 20;
  const std::size_t bytes = blas_buffer_bytes + spare_bytes;
  void* room = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room != MAP_FAILED) {
    munmap(room, bytes);
    return;
  }
  constexpr std::string_view message =
      "blendspace: error: the limit on this process's memory is too low; raise `ulimit -v` or "
      "`ulimit -d` by at least 250 MB\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  _exit(InputError::code);
}

void begin_loading() {
  fill_closed_streams();
  if (BLAS_MAPS_AT_LOAD != 0) require_room_for_blas();
  hide_processors();
  // UCX, which Open MPI 5 brings, takes SIGHUP for itself, and complains on standard output.
  sigaction(SIGHUP, nullptr, &given_hangup);
  given_output = dup(STDOUT_FILENO);
  if (given_output >= 0) dup2(STDERR_FILENO, STDOUT_FILENO);
}
[[gnu::used, gnu::section(".preinit_array")]] void (*const before_libraries)() = begin_loading;

}  // namespace

void end_loading() {
  sched_setaffinity(0, sizeof given_processors, &given_processors);
  sigaction(SIGHUP, &given_hangup, nullptr);
  if (given_output < 0) return;
  std::fflush(stdout);
  dup2(given_output, STDOUT_FILENO);
  close(given_output);
}

}  // namespace blendspace
