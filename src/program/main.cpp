#include <unistd.h>

#include <csignal>

#include "cli/cli.hpp"
#include "core/error.hpp"
#include "core/temporary.hpp"
#include "http/http.hpp"
#include "program/loading.hpp"

namespace blendspace {
namespace {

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
  end_loading();
  // A write past `ulimit -f` should fail like one to a full disk, not kill the process.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGBUS, report_lost_page);
  std::vector<commands::Command> all = commands::all_commands();
  all.push_back(http::serve_command());
  return cli::run_program(all, {argv + 1, argv + argc});
}
