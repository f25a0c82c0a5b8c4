#include <cblas.h>
#include <fcntl.h>
#include <unistd.h>
#include <algorithm>

#include <csignal>
#include <cstdio>
#include <cstring>

#include "cli/command.hpp"
#include "cli/help.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/printable.hpp"
#include "core/version.hpp"
#include "parallel/runtime.hpp"

namespace blendspace::cli {
namespace {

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
  _exit(InputError::code);
}

bool needs_mpi(const Command& command, const Arguments& arguments) {
  const bool shares_work = command.launch == Launch::under_launcher ||
                           (command.launch == Launch::for_batch && arguments.has("batch"));
  return command.launch == Launch::always || (shares_work && parallel::launched());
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
    } catch (const Error& error) {
      return report(error.what(), error.exit_code());
    } catch (const std::bad_alloc&) {
      return report("out of memory; give the job more memory or ranks", InputError::code);
    } catch (const std::exception& error) {
      return report(error.what(), InputError::code);
    }
  }

 private:
  bool speaks() const {
    return runtime_ ? parallel::Comm::world().is_root() : parallel::is_first_launched();
  }

  void print(const std::string& text) const {
    if (speaks()) std::fputs(text.c_str(), stdout);
  }

  void dispatch(const std::vector<std::string>& words) {
    std::vector<Command> commands = building_commands();
    for (Command& command : asking_commands()) commands.push_back(std::move(command));
    if (words.empty()) {
      if (speaks()) fmt::print(stderr, "{}\n", overview(commands));
      fail<UsageError>("name a command");
    }
    const std::string& first = words.front();
    if (first == "--help" || first == "-h" || first == "help") return print(overview(commands));
    if (first == "--version") return print(fmt::format("blendspace {}\n", program_version()));
    if (first == "--man-page") return print(man_page(commands));
    if (first == "--bash-completion") return print(bash_completion(commands));

    const auto command = std::ranges::find(commands, first, &Command::name);
    if (command == commands.end()) {
      fail<UsageError>("there is no command '{}'; `blendspace --help` lists them", first);
    }
    const Arguments arguments = parse_arguments(*command, {words.begin() + 1, words.end()});
    if (arguments.has("help")) return print(help(*command));
    log::quiet(arguments.has("quiet"));
    if (needs_mpi(*command, arguments)) runtime_.emplace();
    if (!runtime_ && !speaks()) return;
    // A rank is one core; idle BLAS threads would spin on the others'.
    if (runtime_) openblas_set_num_threads(1);
    command->run(arguments);
  }

  int report(const char* message, int exit_code) const {
    // The launcher would end the first process for this one's failure, before that has spoken.
    if (!runtime_ && !speaks()) return 0;
    const bool alone = runtime_ && !runtime_->all_failed();
    if (alone || speaks()) {
      fmt::print(stderr, "blendspace: {}{}\n",
                 exit_code == Interrupted::code ? "" : "error: ", printable(message));
    }
    if (!alone && parallel::is_unsound()) parallel::Comm::world().barrier();
    if (alone || parallel::is_unsound()) parallel::Runtime::abort(exit_code);
    return exit_code;
  }

  std::optional<parallel::Runtime> runtime_;
};

}  // namespace
}  // namespace blendspace::cli

int main(int argc, char** argv) {
  // A write past `ulimit -f` should fail like one to a full disk, not kill the process.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGBUS, blendspace::cli::report_lost_page);
  blendspace::cli::fill_closed_streams();
  return blendspace::cli::Program().run({argv + 1, argv + argc});
}
