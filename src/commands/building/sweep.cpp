

#include <fmt/format.h>

#include "cli/output.hpp"
#include "commands/building/commands.hpp"
#include "core/error.hpp"
#include "core/pending_file.hpp"
#include "core/strings.hpp"
#include "recipe/settings.hpp"
#include "report/report.hpp"

namespace blendspace::cli {
namespace {

void print_sweep(const Sweep& sweep) {
  const auto varied = std::ranges::find(sweep.parts, sweep.varied) - sweep.parts.begin();
  print_result(
      fmt::format("weight\taxis\tsingular_value\tshare_of_{}\tclosed_form\n", sweep.varied));
  for (const SweepPoint& point : sweep.points) {
    for (std::size_t i = 0; i < point.singular_values.size(); ++i) {
      print_result(fmt::format("{:.6g}\t{}\t{:.6f}\t{:.4f}\t{}\n", point.weight, i + 1,
                               point.singular_values[i], point.shares[varied][i],
                               i < 2 ? fmt::format("{:.6f}", point.closed_form[i]) : ""));
    }
  }
}

void run_sweep(const Arguments& arguments, const Ranks& ranks) {
  const Sweep found = sweep(comm_of(ranks), arguments.positional, options_of(arguments));
  ranks.on_first([&] {
    if (arguments.has("json")) return print_result(fmt::format("{}\n", report::to_json(found)));
    print_sweep(found);
  });
}

}  // namespace

Command sweep_command() {
  return {
      .name = "sweep",
      .usage = "[NAME=]PATH...",
      .summary =
          "Show a blend's top singular values and shares as one weight varies.\n"
          "Where the curves approach and repel, the axes mix the sources.",
      .examples = {"blendspace sweep cn=conceptnet/ wn=wordnet/ --vary wn -o veering.html",
                   "blendspace sweep --recipe blend.toml --from 0.1 --to 10 --points 40 --json"},
      .flags = recipe_flags(
          api::Task::sweep,
          {{"vary", "NAME",
            "the source, or bridge A:B, whose weight varies (default: the last source)"},
           {"from", "X", "the first weight (default: 0.25)"},
           {"to", "X", "the last weight (default: 4)"},
           {"points", "N", "how many weights (default: 20)"},
           {"rank", "N", "how many singular values (default: 8)", 'k'},
           {"output", "FILE", "also draw the curves in this HTML page", 'o'}}),
      .launch = Launch::always,
      .run = run_sweep};
}

}  // namespace blendspace::cli
