#include <algorithm>
#include <cmath>

#include "commands/building/building.hpp"
#include "pipeline/build.hpp"
#include "pipeline/tune.hpp"
#include "report/report.hpp"

namespace blendspace {
namespace commands {
namespace {

/// Evenly spaced on a logarithmic scale, or on a plain one where they start at 0.
std::vector<double> swept_weights(const Request& request) {
  constexpr Index most_points = 10'000;
  const double from = request.real("from").value();
  const double to = request.real("to").value();
  const Index points = request.integer("points").value();
  if (from < 0 || to < from || points > most_points)
    fail<UsageError>("a sweep needs 0 <= {} <= {}, and at most {} {}", request.spelled("from"),
                     request.spelled("to"), most_points, request.spelled("points"));
  std::vector<double> weights;
  for (Index i = 0; i < points; ++i) {
    const double step =
        static_cast<double>(i) / static_cast<double>(std::max<Index>(1, points - 1));
    weights.push_back(from > 0 ? from * std::pow(to / from, step) : to * step);
  }
  return weights;
}

Sweep sweep_on(MPI_Comm comm, const Request& request) {
  recipe::Recipe recipe = recipe_of(request);
  // A recipe's own rank and output are meant for its model.
  recipe.rank = request.integer("rank").value();
  const bool draws = request.has("output");
  const std::string varied = request.has("vary") || recipe.sources.empty()
                                 ? request.text("vary")
                                 : recipe.sources.back().name;

  return on_all_ranks(comm, [&](parallel::Comm ranks) {
    if (draws) pipeline::check_output(ranks, recipe.output, recipe::input_paths(recipe), true);
    Sweep found = pipeline::sweep(ranks, recipe, varied, swept_weights(request));
    ranks.agree([&] {
      if (draws && ranks.is_root()) report::write_sweep_page(found, recipe.output);
    });
    return found;
  });
}

std::string sweep_table(const Sweep& sweep) {
  const auto varied = std::ranges::find(sweep.parts, sweep.varied) - sweep.parts.begin();
  std::string table =
      fmt::format("weight\taxis\tsingular_value\tshare_of_{}\tclosed_form\n", sweep.varied);
  for (const SweepPoint& point : sweep.points) {
    for (std::size_t i = 0; i < point.singular_values.size(); ++i)
      table += fmt::format("{:.6g}\t{}\t{:.6f}\t{:.4f}\t{}\n", point.weight, i + 1,
                           point.singular_values[i], point.shares[varied][i],
                           i < 2 ? fmt::format("{:.6f}", point.closed_form[i]) : "");
  }
  return table;
}

void run_sweep(const Request& request, Reply& reply) {
  const Sweep found = sweep_on(comm_of(request), request);
  reply.record = report::to_json(found);
  reply.text = sweep_table(found);
}

}  // namespace

Command sweep_command() {
  return with_recipe(
      {.name = "sweep",
       .usage = "[NAME=]PATH...",
       .summary = "Show a blend's top singular values and shares as one weight varies.\n"
                  "Where the curves approach and repel, the axes mix the sources.",
       .examples = {"blendspace sweep cn=conceptnet/ wn=wordnet/ --vary wn -o veering.html",
                    "blendspace sweep --recipe blend.toml --from 0.1 --to 10 --points 40 --json"},
       .arguments =
           {arg::text("vary", "NAME",
                      "the source, or bridge A:B, whose weight varies (default: the last source)"),
            arg::real("from", "the first weight", 0.25), arg::real("to", "the last weight", 4),
            arg::integer("points", "how many weights", 20),
            arg::integer("rank", "how many singular values", 8),
            arg::file("output", "also draw the curves in this HTML page")},
       .has_table = false,
       .run = run_sweep},
      shared_keys_but({"method", "store"}));
}

}  // namespace commands

Sweep sweep(MPI_Comm comm, const std::vector<std::string>& sources, const BuildOptions& options) {
  return commands::sweep_on(comm, commands::request_of("sweep", sources, options));
}

}  // namespace blendspace
