#include "cli/cli.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "core/launcher.hpp"
#include "core/log.hpp"
#include "core/printable.hpp"
#include "core/version.hpp"

namespace blendspace::cli {
namespace {

using commands::Command;
using commands::Launch;

bool needs_mpi(const Command& command, const CommandLine& line) {
  const bool shares_work = command.launch == Launch::under_launcher ||
                           (command.launch == Launch::for_batch && line.has("batch"));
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

void carry_out(const Command& command, const CommandLine& line, const commands::Ranks& ranks) {
  // mpirun gives its processes a terminal even when its own output goes to a file.
  commands::Request request =
      request_of(command, line, isatty(STDOUT_FILENO) != 0 && !has_launcher());
  request.ranks = &ranks;
  if (line.has("batch")) return run_batch(request, line.flags.at("batch").back());
  Printer printer(request);
  commands::Reply reply;
  reply.drain = [&](commands::Reply& so_far) { printer.drain(so_far); };
  commands::run(request, reply);
  ranks.on_first([&] { printer.finish(reply); });
}

class Program {
 public:
  void dispatch(std::span<const Command> all, const std::vector<std::string>& words) {
    if (words.empty()) {
      if (speaks()) fmt::print(stderr, "{}\n", overview(all));
      fail<UsageError>("name a command");
    }
    const std::string& first = words.front();
    if (first == "--help" || first == "-h" || first == "help") return print(overview(all));
    if (first == "--version") return print(fmt::format("blendspace {}\n", program_version()));
    if (first == "--man-page") return print(man_page(all));
    if (first == "--bash-completion") return print(bash_completion(all));

    const Command& command = commands::command_named(first, all);
    const CommandLine line = parse(command, {words.begin() + 1, words.end()});
    if (line.has("help")) return print(help(command));
    log::quiet(line.has("quiet"));
    has_begun_ = true;
    commands::claim_blas_buffer();
    if (needs_mpi(command, line)) ranks_ = commands::start_ranks();
    // A rank is one core, and a server's requests are its parallel work.
    if (!ranks_ && command.launch != Launch::own_threads) commands::start_blas_threads();
    if (ranks_) return carry_out(command, line, *ranks_);
    refuse_unrelated_tasks();
    if (speaks()) carry_out(command, line, commands::this_process);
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

 private:
  bool speaks() const { return ranks_ ? ranks_->rank() == 0 : is_first_launched(); }

  void print(const std::string& text) const {
    if (speaks()) std::fputs(text.c_str(), stdout);
  }

  /// Whether the command line has been accepted.
  bool has_begun_ = false;
  std::unique_ptr<commands::Ranks> ranks_;
};

}  // namespace

int run_program(std::span<const Command> all, const std::vector<std::string>& words) {
  Program program;
  try {
    program.dispatch(all, words);
    print_now("");
    return 0;
  } catch (const std::exception& caught) {
    return program.report(as_error(caught));
  }
}

}  // namespace blendspace::cli
