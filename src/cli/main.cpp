#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <memory>

#include "commands/blas.hpp"
#include "commands/command.hpp"
#include "cli/help.hpp"
#include "core/error.hpp"
#include "core/launcher.hpp"
#include "core/log.hpp"
#include "core/printable.hpp"
#include "core/temporary.hpp"
#include "core/version.hpp"

namespace blendspace::cli {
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

bool needs_mpi(const Command& command, const Arguments& arguments) {
  const bool shares_work = command.launch == Launch::under_launcher ||
                           (command.launch == Launch::for_batch && arguments.has("batch"));
  return command.launch == Launch::always || (shares_work && launched());
}

/// Without MPI, the first process of a launcher does the work. But srun without any interface to
/// MPI is also how tasks with different work are started, and that of the others would be lost.
void refuse_unrelated_tasks() {
  if (!launched() || launcher().interface != Launcher::Interface::none) return;
  fail<UsageError>(
      "srun started several tasks without PMI or PMIx, and each would do this whole command; give "
      "srun -n 1, or set BLENDSPACE_ALONE=1 if each task has work of its own");
}

class Program {
 public:
  int run(const std::vector<std::string>& words) {
    try {
      dispatch(words);
      if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
        fail("cannot write to standard output: {}", std::strerror(errno));
      }
      return 0;
    } catch (const std::exception& caught) {
      return report(as_error(caught));
    }
  }

 private:
  bool speaks() const { return ranks_ ? ranks_->rank() == 0 : is_first_launched(); }

  void print(const std::string& text) const {
    if (speaks()) std::fputs(text.c_str(), stdout);
  }

  void dispatch(const std::vector<std::string>& words) {
    const std::vector<Command>& commands = all_commands();
    if (words.empty()) {
      if (speaks()) fmt::print(stderr, "{}\n", overview(commands));
      fail<UsageError>("name a command");
    }
    const std::string& first = words.front();
    if (first == "--help" || first == "-h" || first == "help") return print(overview(commands));
    if (first == "--version") return print(fmt::format("blendspace {}\n", program_version()));
    if (first == "--man-page") return print(man_page(commands));
    if (first == "--bash-completion") return print(bash_completion(commands));

    const Command& command = command_named(first);
    const Arguments arguments = parse_arguments(command, {words.begin() + 1, words.end()});
    if (arguments.has("help")) return print(help(command));
    log::quiet(arguments.has("quiet"));
    has_begun_ = true;
    claim_blas_buffer();
    if (needs_mpi(command, arguments)) ranks_ = start_ranks();
    // A rank is one core, and a server's requests are its parallel work.
    if (!ranks_ && command.name != "serve") start_blas_threads();
    if (ranks_) return command.run(arguments, *ranks_);
    refuse_unrelated_tasks();
    if (speaks()) command.run(arguments, Ranks());
  }

  int report(const Error& error) const {
    const auto say = [&] {
      fmt::print(stderr, "blendspace: {}{}\n",
                 error.exit_code() == Interrupted::code ? "" : "error: ", printable(error.what()));
    };
    if (ranks_) {
      ranks_->fail_together(error.exit_code(), say);
      return error.exit_code();
    }
    if (speaks()) {
      say();
    } else {
      // The launcher would end the first process for this one's failure, before that has spoken.
      if (!has_begun_) return 0;
      // But a script must not go on as if this one had done its share.
      constexpr unsigned seconds_for_first = 3;
      sleep(seconds_for_first);
      if (error.exit_code() != UsageError::code) say();
    }
    return error.exit_code();
  }

  /// Whether the command line has been accepted.
  bool has_begun_ = false;
  std::unique_ptr<Ranks> ranks_;
};

}  // namespace
}  // namespace blendspace::cli

int main(int argc, char** argv) {
  sched_setaffinity(0, sizeof(cpu_set_t), &blendspace::cli::given_processors);
  // A write past `ulimit -f` should fail like one to a full disk, not kill the process.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGBUS, blendspace::cli::report_lost_page);
  blendspace::cli::fill_closed_streams();
  return blendspace::cli::Program().run({argv + 1, argv + argc});
}
