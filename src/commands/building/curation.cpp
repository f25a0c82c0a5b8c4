#include "curation/curation.hpp"
#include "commands/building/building.hpp"
#include "commands/question.hpp"
#include "core/strings.hpp"
#include "curation/align/align.hpp"
#include "pipeline/estimate.hpp"
#include "recipe/option.hpp"

namespace blendspace {
namespace commands {
namespace {

template <class Work, class Job, class Take>
std::vector<std::string> on_model(MPI_Comm comm, const std::string& path, Work work, const Job& job,
                                  const Take& take) {
  return on_all_ranks(comm, [&](parallel::Comm ranks) {
    std::unique_ptr<query::Session> session;
    ranks.agree([&] { session = std::make_unique<query::Session>(path); });
    work(ranks, *session, job, take);
    return session->warnings;
  });
}

void check_confidence(const std::optional<double>& least) {
  if (least && !(*least >= 0 && *least <= 1))
    fail<UsageError>("--min-confidence must be from 0 to 1");
}

Checkpointing checkpointing_of(const Request& request) {
  return {request.text("checkpoint"), request.real("checkpoint-every").value()};
}

/// Adds the arguments that all three have.
Command as_job(pipeline::GraphJob job, Command command) {
  command.arguments.insert(
      command.arguments.end(),
      {arg::text("checkpoint", "DIR", "save progress here, and resume from it"),
       arg::real("checkpoint-every", "seconds between checkpoints", Checkpointing().every),
       dry_run_flag()});
  command.launch = Launch::always;
  command.run = [job, run = command.run](const Request& request, Reply& reply) {
    if (!request.has("dry-run")) return run(request, reply);
    reply_with_estimate(
        request, [&](int ranks) { return pipeline::dry_run(job, request.model_path, {}, ranks); },
        reply);
  };
  return command;
}

/// Collective. Replies with each row as `find`, a function of blendspace/mpi.hpp, gives it.
template <class Result, class Job, class Find>
void list_found(const Request& request, Find find, const Job& job, const Columns<Result>& columns,
                Reply& reply) {
  reply.headings = headings_of(columns);
  const auto take = [&](const Result& found) { reply.add(results_of<Result>({{found}}, columns)); };
  reply.warnings = find(comm_of(request), request.model_path, job, take);
}

void run_complete(const Request& request, Reply& reply) {
  CompleteJob job{request.integer("top"),         {},
                  request.integer("per-concept"), request.has("unlinked"),
                  request.real("min-confidence"), checkpointing_of(request)};
  for (const std::string& list : request.texts("relations"))
    std::ranges::copy(recipe::detail::parse_list(list), std::back_inserter(job.relations));
  list_found(request, complete, job,
             triple_and<MissingAssertion>({{"score", &MissingAssertion::score},
                                           {"confidence", &MissingAssertion::confidence}}),
             reply);
}

void run_audit(const Request& request, Reply& reply) {
  const auto columns = triple_and<DoubtfulAssertion>(
      {{"score", &DoubtfulAssertion::score},
       {"source", [](const DoubtfulAssertion& found) { return join(found.sources, ","); }},
       {"denied_by", [](const DoubtfulAssertion& found) { return join(found.denied_by, ","); }}});
  list_found(request, audit, AuditJob{request.top(), checkpointing_of(request)}, columns, reply);
}

void run_align(const Request& request, Reply& reply) {
  if (request.words.size() < 2)
    fail<UsageError>("name the two sources to align; `blendspace info` lists them");
  request.allow_words(2);
  const AlignJob job{request.words[0],
                     request.words[1],
                     request.has("spelling"),
                     request.integer("top"),
                     request.real("min-confidence"),
                     checkpointing_of(request)};
  const Columns<Correspondence> columns{{"left", &Correspondence::left},
                                        {"right", &Correspondence::right},
                                        {"confidence", &Correspondence::confidence}};
  list_found(request, align, job, columns, reply);
}

}  // namespace

Command complete_command() {
  return as_job(
      pipeline::GraphJob::complete,
      {.name = "complete",
       .usage = "MODEL",
       .summary =
           "List the likeliest missing assertions of the whole base, best first.\n"
           "The model must have learned. A concept is asked about the relations that it or its "
           "analogues have, so a lone surprise can be missed. Run it alone, or under mpirun or "
           "srun.",
       .examples =
           {"mpirun -n 8 blendspace complete learned.h5 --top 2000 > new.tsv",
            "blendspace complete learned.h5 --relations IsA,PartOf --per-concept 1 --unlinked"},
       .arguments = {arg::integer("top",
                                  "how many (default: 1000, or all that the other flags leave)"),
                     arg::list("relations", "A,B,...", "only these relations"),
                     arg::integer("per-concept", "at most so many with the same start"),
                     arg::flag("unlinked", "leave out pairs that any relation already links"),
                     arg::real("min-confidence", "leave out those with less")},
       .run = run_complete});
}

Command audit_command() {
  return as_job(
      pipeline::GraphJob::audit,
      {.name = "audit",
       .usage = "MODEL",
       .summary =
           "List the stored assertions that the rest supports least, worst first.\n"
           "Those that another source denies come first, with the score -99. Otherwise a score "
           "below 0 means that it looks more like a made-up assertion than a real one. The "
           "model must have learned.",
       .examples = {"mpirun -n 8 blendspace audit learned.h5 --top 500 > doubtful.tsv"},
       .arguments = {arg::integer("top", "how many", AuditJob().top)},
       .run = run_audit});
}

Command align_command() {
  return as_job(
      pipeline::GraphJob::align,
      {.name = "align",
       .usage = "MODEL A B",
       .summary =
           "Match the concepts of source A that have no link yet with those of B.\n"
           "The output is itself a bridge file. A concept that seems to have no partner is left "
           "out. Run it alone, or under mpirun or srun.",
       .examples =
           {"mpirun -n 8 blendspace align both.h5 en fr --min-confidence 0.9 > more-links.tsv",
            "blendspace align both.h5 en fr --spelling --top 3"},
       .arguments =
           {arg::flag("spelling", "count the likeness of names too; then no links are needed"),
            arg::integer(
                "top",
                "list so many matches for each concept, however unlikely (default: the best one)"),
            arg::real(
                "min-confidence",
                "leave out those with less (default: 0.1, or 0 with --top or for a dictionary)")},
       .takes = Takes::words,
       .run = run_align});
}

}  // namespace commands

std::vector<std::string> complete(MPI_Comm comm, const std::string& model, const CompleteJob& job,
                                  const std::function<void(const MissingAssertion&)>& take) {
  commands::check_confidence(job.min_confidence);
  return commands::on_model(comm, model, curation::complete, job, take);
}

std::vector<std::string> audit(MPI_Comm comm, const std::string& model, const AuditJob& job,
                               const std::function<void(const DoubtfulAssertion&)>& take) {
  return commands::on_model(comm, model, curation::audit, job, take);
}

std::vector<std::string> align(MPI_Comm comm, const std::string& model, const AlignJob& job,
                               const std::function<void(const Correspondence&)>& take) {
  commands::check_confidence(job.min_confidence);
  return commands::on_model(comm, model, curation::align, job, take);
}

}  // namespace blendspace
