#include "pipeline/sweep.hpp"

#include <cmath>

#include "cli/building/commands.hpp"
#include "core/error.hpp"
#include "core/pending_file.hpp"
#include "core/strings.hpp"
#include "pipeline/build.hpp"
#include "recipe/settings.hpp"
#include "report/report.hpp"

namespace blendspace::cli {
namespace {

constexpr Index swept_values = 8;
constexpr Index most_points = 10'000;

/// Evenly spaced on a logarithmic scale, or on a plain one where they start at 0.
std::vector<double> swept_weights(const Arguments& arguments) {
  const double from = arguments.number("from").value_or(0.25);
  const double to = arguments.number("to").value_or(4);
  const Index points = arguments.integer("points", 1).value_or(20);
  if (from < 0 || to < from || points > most_points) {
    fail<UsageError>("a sweep needs 0 <= --from <= --to, and at most {} --points", most_points);
  }
  std::vector<double> weights;
  for (Index i = 0; i < points; ++i) {
    const double step =
        static_cast<double>(i) / static_cast<double>(std::max<Index>(1, points - 1));
    weights.push_back(from > 0 ? from * std::pow(to / from, step) : to * step);
  }
  return weights;
}

void print_sweep(const model::Sweep& sweep) {
  const auto varied = std::ranges::find(sweep.parts, sweep.varied) - sweep.parts.begin();
  fmt::print("weight\taxis\tsingular_value\tshare_of_{}\tclosed_form\n", sweep.varied);
  for (const model::SweepPoint& point : sweep.points) {
    for (std::size_t i = 0; i < point.singular_values.size(); ++i) {
      fmt::print("{:.6g}\t{}\t{:.6f}\t{:.4f}\t{}\n", point.weight, i + 1, point.singular_values[i],
                 point.shares[varied][i], i < 2 ? fmt::format("{:.6f}", point.closed_form[i]) : "");
    }
  }
}

void run_sweep(const Arguments& arguments) {
  const auto comm = parallel::Comm::world();
  recipe::Recipe recipe = recipe::make_recipe(arguments.positional, arguments.flags);
  // A recipe's own rank and output are meant for its model.
  if (!arguments.has("rank")) recipe.rank = swept_values;
  if (arguments.has("output"))
    pipeline::check_output(comm, recipe.output, recipe::input_paths(recipe), true);
  const std::string last = recipe.sources.empty() ? "" : recipe.sources.back().name;
  const model::Sweep sweep = pipeline::sweep(comm, recipe, arguments.value("vary").value_or(last),
                                             swept_weights(arguments));
  comm.agree([&] {
    if (!comm.is_root()) return;
    if (arguments.has("output")) report::write_sweep_page(sweep, recipe.output);
    if (arguments.has("json")) return fmt::print("{}\n", to_json(sweep));
    print_sweep(sweep);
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
          and_learning({"method", "store", "align-to", "checkpoint", "checkpoint-every"}),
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
