#include <algorithm>
#include <string>
#include <vector>

#include "cli/row_printer.hpp"
#include "commands/building/commands.hpp"
#include "core/strings.hpp"

namespace blendspace::cli {
namespace {

void finish(RowPrinter& printer, const std::vector<std::string>& warnings, const Ranks& ranks) {
  ranks.on_first([&] {
    for (const std::string& warning : warnings) printer.warn(warning);
    printer.finish();
  });
}

void run_complete(const Arguments& arguments, const Ranks& ranks) {
  CompleteJob job{arguments.integer("top", 1),
                  {},
                  arguments.integer("per-concept", 1),
                  arguments.has("unlinked"),
                  arguments.number("min-confidence")};
  for (const std::string& list : arguments.values("relations"))
    std::ranges::copy(recipe::detail::parse_list(list), std::back_inserter(job.relations));
  RowPrinter printer(arguments, {"start", "relation", "end", "score", "confidence"});
  const auto print = [&](const MissingAssertion& found) {
    printer.add({{"start", found.start},
                 {"relation", found.relation},
                 {"end", found.end},
                 {"score", found.score},
                 {"confidence", found.confidence}});
  };
  finish(printer, complete(comm_of(ranks), model_argument(arguments), job, print), ranks);
}

void run_audit(const Arguments& arguments, const Ranks& ranks) {
  AuditJob job;
  job.top = arguments.integer("top", 1).value_or(job.top);
  RowPrinter printer(arguments, {"start", "relation", "end", "score", "source", "denied_by"});
  const auto print = [&](const DoubtfulAssertion& found) {
    printer.add({{"start", found.start},
                 {"relation", found.relation},
                 {"end", found.end},
                 {"score", found.score},
                 {"source", join(found.sources, ",")},
                 {"denied_by", join(found.denied_by, ",")}});
  };
  finish(printer, audit(comm_of(ranks), model_argument(arguments), job, print), ranks);
}

void run_align(const Arguments& arguments, const Ranks& ranks) {
  const std::vector<std::string>& words = arguments.positional;
  if (!words.empty() && words.size() < 3)
    fail<UsageError>("name the two sources to align; `blendspace info` lists them");
  const std::string& model = model_argument(arguments, 2, 2);
  const AlignJob job{words[1], words[2], arguments.has("spelling"), arguments.integer("top", 1),
                     arguments.number("min-confidence")};
  RowPrinter printer(arguments, {"left", "right", "confidence"});
  const auto print = [&](const Correspondence& found) {
    printer.add({{"left", found.left}, {"right", found.right}, {"confidence", found.confidence}});
  };
  finish(printer, align(comm_of(ranks), model, job, print), ranks);
}

}  // namespace

Command complete_command() {
  return {
      .name = "complete",
      .usage = "MODEL",
      .summary =
          "List the likeliest missing assertions of the whole base, best first.\nThe model must "
          "have learned. A concept is asked about the relations that it or its analogues\nhave, so "
          "a lone surprise can be missed. Run it alone, or under mpirun or srun.",
      .examples =
          {"mpirun -n 8 blendspace complete learned.h5 --top 2000 > new.tsv",
           "blendspace complete learned.h5 --relations IsA,PartOf --per-concept 1 --unlinked"},
      .flags = {{"top", "N", "how many (default: 1000, or all that the other flags leave)"},
                {"relations", "A,B,...", "only these relations"},
                {"per-concept", "N", "at most so many with the same start"},
                {"unlinked", "", "leave out pairs that any relation already links"},
                {"min-confidence", "X", "leave out those with less"},
                header_flag},
      .launch = Launch::always,
      .run = run_complete};
}

Command audit_command() {
  return {.name = "audit",
          .usage = "MODEL",
          .summary =
              "List the stored assertions that the rest supports least, worst first.\nThose that "
              "another source denies come first, with the score -99. Otherwise a score below 0 "
              "means\nthat it looks more like a made-up assertion than a real one. The model must "
              "have learned.",
          .examples = {"mpirun -n 8 blendspace audit learned.h5 --top 500 > doubtful.tsv"},
          .flags = {{"top", "N", "how many (default: 100)"}, header_flag},
          .launch = Launch::always,
          .run = run_audit};
}

Command align_command() {
  return {
      .name = "align",
      .usage = "MODEL A B",
      .summary =
          "Match the concepts of source A that have no link yet with those of B.\nThe output is "
          "itself a bridge file. A concept that seems to have no partner is left out. Run "
          "it\nalone, or under mpirun or srun.",
      .examples =
          {"mpirun -n 8 blendspace align both.h5 en fr --min-confidence 0.9 > more-links.tsv",
           "blendspace align both.h5 en fr --spelling --top 3"},
      .flags = {{"spelling", "", "count the likeness of names too; then no links are needed"},
                {"top", "N",
                 "list so many matches for each concept, however unlikely (default: the best one)"},
                {"min-confidence", "X",
                 "leave out those with less (default: 0.1, or 0 with --top or for a dictionary)"},
                header_flag},
      .launch = Launch::always,
      .run = run_align};
}

}  // namespace blendspace::cli
