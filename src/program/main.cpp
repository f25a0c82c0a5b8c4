#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <csignal>

#include "cli/cli.hpp"
#include "core/error.hpp"
#include "core/temporary.hpp"
#include "http/http.hpp"

namespace blendspace {
namespace {

/// The processors that the process was given.
cpu_set_t given_processors;

/// OpenBLAS starts a thread for each processor as it is loaded, before `main`. Under `ulimit -u` it
/// then kills the process, and under `ulimit -v` it never ends. So it is shown only one.
void hide_processors() {
  if (sched_getaffinity(0, sizeof given_processors, &given_processors) != 0) return;
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
}
[[gnu::used, gnu::section(".preinit_array")]] void (*const before_libraries)() = hide_processors;

/// A closed standard stream would hand its number to the next file that is opened, which would
/// then be read as queries or written over. Its stand-in fails every use, as it would have.
void fill_closed_streams() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0)
      open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

/// The signal comes when a mapped file no longer has a page that is read.
void report_lost_page(int /*signal*/) {
  constexpr std::string_view message =
      "blendspace: error: a file in use was cut short, or its disk failed; run the command again, "
      "and replace a model with mv, not cp\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  remove_temporaries();
  _exit(InputError::code);
}

}  // namespace
}  // namespace blendspace

int main(int argc, char** argv) {
  using namespace blendspace;
  sched_setaffinity(0, sizeof(cpu_set_t), &given_processors);
  // A write past `ulimit -f` should fail like one to a full disk, not kill the process.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGBUS, report_lost_page);
  fill_closed_streams();
  std::vector<commands::Command> all = commands::all_commands();
  all.push_back(http::serve_command());
  return cli::run_program(all, {argv + 1, argv + argc});
}
