#include <fmt/format.h>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/random.hpp"
#include "core/strings.hpp"
#include "evaluate/text.hpp"
#include "parallel/join.hpp"
#include "pipeline/build.hpp"
#include "pipeline/tune.hpp"
#include "query/text/topics.hpp"
#include "store/scratch.hpp"

namespace blendspace::pipeline {
namespace {

constexpr std::uint64_t documents_for_each_held_out = 10;

/// Collective. Takes them out of the blocks, by a hash of their ids, and gives each whole to a
/// rank.
std::vector<NewItem> hold_out_documents(parallel::Comm comm, Index seed, Loaded& loaded) {
  StringPairs cells;
  for (blend::LooseBlock& block : loaded.blocks) {
    for (Buffer<Record>& piece : block.pieces) {
      std::erase_if(piece, [&](const Record& cell) {
        const std::string_view id = block.labels[cell.end];
        if (mix(seed, hash(id)) % documents_for_each_held_out != 0) return false;
        if (cell.weight != 0)
          cells.push_back(id, fmt::format("{}\t{}", cell.weight, block.labels[cell.start]));
        return true;
      });
    }
  }
  std::vector<NewItem> documents;
  parallel::for_each_key(
      comm, cells, [&](std::string_view id, std::span<const std::string_view> counts) {
        NewItem& document = documents.emplace_back(NewItem{std::string(id)});
        for (const std::string_view count : counts) {
          const std::size_t tab = count.find('\t');
          document.cells.emplace_back(count.substr(tab + 1),
                                      parse_number(count.substr(0, tab)).value_or(0));
        }
      });
  return documents;
}

/// Collective. Each rank takes a share of the documents for either measure.
void measure_topics(parallel::Comm comm, const std::string& path,
                    const std::vector<NewItem>& held_out, Trial& trial) {
  std::optional<query::Cooccurrences> counted;
  evaluate::Completion completion;
  comm.agree([&] {
    const query::Session session(path);
    counted.emplace(session.model,
                    query::topic_words(session, trial.rank, query::coherent_words,
                                       query::word_order_named(session.model, "")),
                    comm.rank(), comm.size());
    for (const NewItem& document : held_out)
      completion.add(session, session.placer.bag_of(document));
  });
  query::Cooccurrences& cooccurrences = counted.value();
  comm.reduce_in_place(cooccurrences.counts);
  completion = {comm.sum(completion.logarithms), comm.sum(completion.predicted)};
  if (completion.predicted == 0)
    fail(
        "the held-out tenth of the documents has no word to predict; give a larger corpus, or "
        "another --seed");
  for (Index t = 0; t < trial.rank; ++t)
    trial.score += cooccurrences.coherence(t) / static_cast<double>(trial.rank);
  trial.perplexity = completion.perplexity();
}

}  // namespace

Tuned compare_topic_counts(parallel::Comm comm, recipe::Recipe recipe,
                           std::span<const Index> counts) {
  const store::ScratchName scratch(comm, recipe.output);
  Loaded loaded = load_sources(comm, recipe, read_given(comm, recipe), false);
  const auto is_corpus = [](const model::SourceSummary& source) {
    return source.content == model::Content::documents && !source.apart;
  };
  if (!std::ranges::all_of(loaded.sources, is_corpus))
    fail<UsageError>(
        "tune compares topic models of documents alone; give text or bags of words, without a "
        "bridge");
  const std::vector<NewItem> held_out = hold_out_documents(comm, recipe.seed, loaded);
  log::note(fmt::format("held out {}", counted(comm.sum(std::ssize(held_out)), "document")));

  std::vector<double> weights;
  weights.reserve(recipe.sources.size());
  for (const recipe::Source& source : recipe.sources) weights.push_back(source.weight);
  recipe.output = scratch.path();
  recipe.rank = std::ranges::max(counts);
  Prepared prepared = assemble_sources(comm, std::move(recipe), std::move(loaded));
  derive_blocks(prepared);
  prepared.balance = balance_blocks(prepared.blend, prepared.recipe);
  prepared.apply_weights();

  Tuned tuned{.measure = "coherence"};
  for (const Index count : counts) {
    prepared.recipe.rank = count;
    finish_trial(prepared);
    Trial& trial = tuned.trials.emplace_back(Trial{weights, count});
    measure_topics(comm, scratch.path(), held_out, trial);
    log::note(fmt::format("k = {}: coherence {:.4f}, perplexity {:.1f}", count, trial.score,
                          trial.perplexity.value_or(0)));
    if (tuned.trials.size() == 1 || trial.score > tuned.best.score) tuned.best = trial;
  }
  return tuned;
}

}  // namespace blendspace::pipeline
