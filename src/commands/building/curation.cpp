#include "curation/curation.hpp"
#include "commands/building/building.hpp"
#include "commands/building/listing.hpp"
#include "commands/question.hpp"
#include "core/strings.hpp"
#include "curation/align/align.hpp"
#include "curation/duplicates/duplicates.hpp"
#include "input/pipes.hpp"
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
    const input::PipeScope pipes(ranks.size());
    ranks.agree([&] {
      session = std::make_unique<query::Session>(path);
      if constexpr (requires { job.filter; }) {
        if (!job.filter.is_empty())
          session->among = std::make_shared<const query::AnswerSet>(*session, job.filter);
      }
    });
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

/// Adds the arguments that all have.
Command as_job(pipeline::GraphJob job, Command command) {
  command.arguments.insert(
      command.arguments.end(),
      {arg::flag("explain", "show the reasons for each row"), ids_argument,
       arg::file("output", "write the list to this file, with a header"),
       arg::text("format", "tsv|csv|ntriples|neo4j|sssom",
                 "as another system loads it; sssom is for pairs (default: by the file's name)"),
       arg::text("checkpoint", "DIR", "save progress here, and resume from it"),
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
void list_found(const Request& request, Find find, const Job& job, Columns<Result> columns,
                Reply& reply, const PairPrefixes& prefixes = {}) {
  columns.emplace_back("evidence", &Result::evidence, evidence_columns(request), job.explain);
  std::optional<Listing> listing;
  if (Listing::is_wanted(request)) {
    request.ranks->on_first(
        [&] { listing.emplace(request, headings_of(columns), prefixes, reply); });
  } else {
    reply.headings = with_ids(request, headings_of(columns));
  }
  const auto take = [&](const Result& found) {
    if (listing) return listing->add(row_of(found, columns));
    reply.add(with_ids(request, results_of<Result>({{found}}, columns), prefixes));
  };
  reply.warnings = find(comm_of(request), request.model_path, job, take);
  request.ranks->on_first([&] {
    if (listing) listing->finish();
  });
}

void run_complete(const Request& request, Reply& reply) {
  CompleteJob job{request.integer("top"),         {},
                  request.integer("per-concept"), request.has("unlinked"),
                  request.real("min-confidence"), checkpointing_of(request),
                  request.has("explain"),         request.filter()};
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
  list_found(request, audit,
             AuditJob{request.top(), checkpointing_of(request), request.has("explain")}, columns,
             reply);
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
                     checkpointing_of(request),
                     request.has("explain")};
  const Columns<Correspondence> columns{{"left", &Correspondence::left},
                                        {"right", &Correspondence::right},
                                        {"confidence", &Correspondence::confidence}};
  list_found(request, align, job, columns, reply, {job.left + ":", job.right + ":"});
}

void run_duplicates(const Request& request, Reply& reply) {
  const DuplicatesJob job{
      request.text("of"),        request.integer("top"), request.real("min-confidence"),
      checkpointing_of(request), request.has("explain"), request.filter()};
  const Columns<DuplicatePair> columns{{"left", &DuplicatePair::left},
                                       {"right", &DuplicatePair::right},
                                       {"confidence", &DuplicatePair::confidence},
                                       {"cluster", &DuplicatePair::cluster}};
  const std::string prefix = job.of == "relations" ? model::schema::relation_key("") : "";
  list_found(request, duplicates, job, columns, reply, {prefix, prefix});
}

}  // namespace

Command complete_command() {
  return as_job(
      pipeline::GraphJob::complete,
      with_filters(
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
           .arguments = {arg::integer(
                             "top", "how many (default: 1000, or all that the other flags leave)"),
                         arg::list("relations", "A,B,...", "only these relations"),
                         arg::integer("per-concept", "at most so many with the same start"),
                         arg::flag("unlinked", "leave out pairs that any relation already links"),
                         arg::real("min-confidence", "leave out those with less")},
           .run = run_complete}));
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

Command duplicates_command() {
  return as_job(
      pipeline::GraphJob::duplicates,
      with_filters(
          {.name = "duplicates",
           .usage = "MODEL",
           .summary =
               "List pairs of concepts, or of relations, that are probably one, the surest first.\n"
               "It goes by their assertions, and by their names where they have any. --same merges "
               "the "
               "pairs that you accept. Run it alone, or under mpirun or srun.",
           .examples =
               {"mpirun -n 8 blendspace duplicates model.h5 --min-confidence 0.5 -o pairs.tsv",
                "blendspace duplicates model.h5 --of relations --explain"},
           .arguments =
               {arg::text("of", "concepts|relations", "what to compare", DuplicatesJob().of),
                arg::integer("top",
                             "how many (default: 1000, or all that --min-confidence leaves)"),
                arg::real("min-confidence", "leave out those with less")},
           .run = run_duplicates}));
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

std::vector<std::string> duplicates(MPI_Comm comm, const std::string& model,
                                    const DuplicatesJob& job,
                                    const std::function<void(const DuplicatePair&)>& take) {
  commands::check_confidence(job.min_confidence);
  return commands::on_model(comm, model, curation::duplicates, job, take);
}

}  // namespace blendspace
