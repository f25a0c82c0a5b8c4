#include "curation/curation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/sorted.hpp"
#include "curation/audit/classifier.hpp"
#include "curation/resumable.hpp"
#include "graph/blocks.hpp"
#include "parallel/exchange.hpp"
#include "parallel/merge.hpp"
#include "parallel/share_out.hpp"
#include "parallel/structs.hpp"
#include "query/predict/predict.hpp"

namespace blendspace::curation {
namespace {

struct Suspect {
  /// Worst first.
  bool operator<(const Suspect& other) const {
    return std::tie(score, support, triple) < std::tie(other.score, other.support, other.triple);
  }

  Triple triple;
  float score;
  /// The same, unless it is denied.
  float support;
};

constexpr const char* done_path = "/done";
constexpr const char* suspects_path = "/suspects";

/// Calls `visit(start, slot, ends)` for the assertions whose forward edges lie in a block.
template <class Visit>
void for_each_stated_run(const graph::Graph& graph, const graph::Blocks::Block& block,
                         Visit visit) {
  // The edges of the concept before may reach into it.
  for (Concept start = std::max<Concept>(block.first, 1) - 1; start < block.end; ++start) {
    graph.for_each_stated_run(start, [&](const graph::Run& run) {
      const Index first = std::max(block.first_edge, run.first_edge);
      const Index end = std::min(block.end_edge, run.first_edge + std::ssize(run.ends));
      if (is_forwards(run.slot) && first < end)
        visit(start, run.slot, run.ends.subspan(first - run.first_edge, end - first));
    });
  }
}

/// The triples with this start that are both asserted and denied, by one source or by several.
std::vector<Triple> contradictions_at(const query::Session& session, Concept start) {
  std::vector<Triple> found;
  session.statements.for_each_testimony(start, [&](std::span<const graph::SourceEdge> stated,
                                                   const model::Testimony& testimony) {
    const Triple triple = triple_of(start, stated[0].slot, static_cast<Concept>(stated[0].other));
    if (testimony.is_contradiction() && is_forwards(stated[0].slot) &&
        is_listed_direction(session.model, triple))
      found.push_back(triple);
  });
  return found;
}

void say_how_good(const Classifier& classifier, query::Session& session) {
  if (classifier.beats_chance)
    return log::note(fmt::format(
        "on examples that it was not fitted on, it tells {} made-up assertions from {} real ones "
        "with an AUC of {:.3f}, and {:.3f} where two have exchanged an end (0.5 is chance)",
        with_commas(classifier.of_all.made_up), with_commas(classifier.of_all.real),
        classifier.of_all.auc, classifier.of_exchanges.auc));
  session.warnings.push_back(fmt::format(
      "this base cannot be audited: {} that exchanged an end could not be told from real ones (an "
      "AUC of {:.3f}, where 0.5 is chance). So every score but a contradiction's is 0, and their "
      "order means nothing; it takes more assertions about the same concepts",
      counted(classifier.of_exchanges.made_up, "made-up assertion"), classifier.of_exchanges.auc));
}

/// What speaks for it is a prediction's evidence, but for the factors, which were trained on it.
/// The last part is how far that falls short of what a real assertion has, or else the denial.
std::vector<Reason> reasons_to_doubt(const query::Session& session, const Suspect& suspect) {
  constexpr predict::Basis basis = predict::Basis::graph;
  const auto& [triple, score, support] = suspect;
  std::vector<Reason> reasons =
      reasons_for(session, triple, session.predictor->score(triple, basis), basis);
  std::erase_if(reasons,
                [](const Reason& each) { return each.kind == "counts" || each.kind == "denial"; });
  Reason last{score == predict::denied_score ? "denial" : "expected", score};
  if (score == predict::denied_score)
    last.grounds = {ground_of(session, session.graph->codes.denial_of(triple))};
  for (const Reason& reason : reasons) last.contribution -= reason.contribution;
  reasons.push_back(last);
  return reasons;
}

/// Every member is collective.
class Auditor {
 public:
  Auditor(parallel::Comm comm, query::Session& session, Index top)
      : comm_(comm), session_(session), predictor_(session.predictor.learned()), top_(top) {}

  /// Sorted, and no triple on two ranks.
  std::vector<Suspect> run(Resumable& checkpoints) {
    const auto pause = [&](Index done) {
      done_ = done;
      checkpoints.offer(done, [&](parallel::ArraySink& sink) { save(sink); });
    };
    if (const parallel::ArraySource* saved = checkpoints.saved()) resume(*saved);
    if (!classifier_) {
      const std::vector<AuditExample> examples = audit_examples(comm_, session_, [&] { pause(0); });
      classifier_.emplace(comm_, examples);
    }
    say_how_good(classifier_.value(), session_);
    const graph::Blocks blocks(predictor_.known.graph);
    parallel::share_out(
        comm_, "auditing", blocks.count(), [&](Index unit) { judge(blocks[unit]); }, pause, done_);
    // A contradiction is met twice, and so is what a resumed run has done again.
    const Buffer<Suspect> arrived =
        parallel::send_to(comm_, suspects_, [&](const Suspect& suspect) {
          return parallel::rank_of_unit(comm_, Index{suspect.triple.start} + suspect.triple.end);
        });
    suspects_.assign(arrived.begin(), arrived.end());
    keep_worst();
    return std::move(suspects_);
  }

 private:
  /// Local, as is the next.
  void judge(const graph::Blocks::Block& block) {
    const Classifier& classifier = classifier_.value();
    for (Concept start = block.first; start < block.end; ++start) {
      for (const Triple& triple : contradictions_at(session_, start))
        suspects_.push_back({triple, predict::denied_score,
                             classifier.score(triple.relation, describer_.describe(triple))});
    }
    for_each_stated_run(predictor_.known.graph, block,
                        [&](Concept start, Slot slot, std::span<const Concept> ends) {
                          const std::vector<TripleDescriber::Features> described =
                              describer_.describe(start, slot, ends);
                          for (std::size_t e = 0; e < ends.size(); ++e) {
                            const Triple triple = triple_of(start, slot, ends[e]);
                            const float score = classifier.score(triple.relation, described[e]);
                            if (is_listed_direction(session_.model, triple))
                              suspects_.push_back({triple, score, score});
                          }
                        });
    if (std::ssize(suspects_) / 2 > top_) keep_worst();
  }

  void keep_worst() {
    std::ranges::sort(suspects_, {},
                      [](const Suspect& each) { return std::pair(each.triple, each.score); });
    erase_repeats(suspects_, &Suspect::triple);
    std::sort(suspects_.begin(), suspects_.end());
    suspects_.resize(std::min(std::ssize(suspects_), top_));
  }

  void save(parallel::ArraySink& sink) const {
    if (!classifier_) return;
    classifier_->save(sink);
    sink.write_once(done_path, std::array{done_});
    parallel::write_structs<std::uint32_t>(sink, suspects_path, suspects_);
  }

  void resume(const parallel::ArraySource& saved) {
    if (!comm_.any(saved.has(done_path))) return;
    comm_.agree([&] {
      classifier_.emplace(saved);
      done_ = saved.read<Index>(done_path).at(0);
    });
    suspects_ = parallel::read_share<std::uint32_t, Suspect>(comm_, saved, suspects_path);
  }

  parallel::Comm comm_;
  query::Session& session_;
  const predict::Predictor& predictor_;
  Index top_;
  TripleDescriber describer_{predictor_.known, predictor_.rankers.graph_ranker};
  std::optional<Classifier> classifier_;
  Index done_ = 0;
  std::vector<Suspect> suspects_;
};

}  // namespace

void audit(parallel::Comm comm, query::Session& session, const AuditJob& job,
           const std::function<void(const DoubtfulAssertion&)>& take) {
  if (job.top < 1) fail<UsageError>("--top must be at least 1");
  comm.agree([&] {
    session.model.require_cells("`audit`");
    session.predictor.learned();
  });
  Resumable checkpoints(comm, session, job.checkpoint,
                        fmt::format("the command: audit\n--top: {}\n", job.top));
  const std::vector<Suspect> suspects = Auditor(comm, session, job.top).run(checkpoints);

  const model::StoredModel& model = session.model;
  parallel::visit_in_order(comm, suspects, job.top, [&](const Suspect& suspect) {
    DoubtfulAssertion found{model.label(suspect.triple.start),
                            model.relations[suspect.triple.relation],
                            model.label(suspect.triple.end), suspect.score};
    graph::Parties parties = session.statements.parties(suspect.triple);
    found.sources = std::move(parties.asserting);
    found.denied_by = std::move(parties.denying);
    if (job.explain) found.evidence = reasons_to_doubt(session, suspect);
    take(found);
  });
  checkpoints.clear();
}

}  // namespace blendspace::curation
