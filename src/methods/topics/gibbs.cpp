#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "core/log.hpp"
#include "methods/topics/sampler.hpp"
#include "methods/topics/tokens.hpp"
#include "methods/topics/topics.hpp"
#include "parallel/exchange.hpp"

namespace blendspace::methods {
namespace {

/// Documents stay on their ranks, and the words' counts go round the ranks a slice at a time. So
/// only the topics' totals are ever stale, and no rank holds all words.
class Chain {
 public:
  Chain(linalg::ColumnMatrix counts, const TopicRequest& request)
      : comm_(counts.comm),
        tokens_(std::move(counts), request.topics),
        seed_(request.seed),
        topics_(tokens_.local()),
        totals_(request.topics, 0) {
    for (const Index length : tokens_.lengths) documents.add_list(length, request.topics);
    for (const Index frequency : tokens_.frequencies) words.add_list(frequency, request.topics);
  }

  const Tokens& tokens() const { return tokens_; }
  const std::vector<Index>& totals() const { return totals_; }

  /// From the saved topics, or else from random ones.
  void start(const parallel::ArraySource* saved) {
    Index next = comm_.sum_before(tokens_.local());
    comm_.agree([&] {
      const Index first = next;
      const Buffer<Topic> kept = saved != nullptr
                                     ? saved->read<Topic>("/topics/tokens", first, tokens_.local())
                                     : Buffer<Topic>();
      tokens_.in_corpus_order([&](std::size_t i) {
        topics_[i] = saved != nullptr ? kept[next - first]
                                      : static_cast<Topic>(mix(seed_, next) % totals_.size());
        ++next;
      });
    });
    for_each_slice([&](int /*turn*/, const std::vector<Tokens::Run>& runs) {
      for (const auto& [outer, first, end] : runs) {
        for (std::size_t i = first; i < end; ++i) {
          outer_lists()[outer].add(topics_[i]);
          inner_lists()[tokens_.inner[i]].add(topics_[i]);
          ++totals_[topics_[i]];
        }
      }
    });
  }

  void sweep(Index iteration, const std::vector<double>& alpha, double beta) {
    const std::vector<float> of_documents(alpha.begin(), alpha.end());
    const std::vector<float> of_words(alpha.size(), static_cast<float>(beta));
    for_each_slice([&](int turn, const std::vector<Tokens::Run>& runs) {
      Sampler sampler(tokens_.by_word ? of_words : of_documents,
                      tokens_.by_word ? of_documents : of_words, totals_,
                      beta * static_cast<double>(tokens_.slices.total()),
                      mix(mix(seed_, iteration), mix(comm_.rank(), turn)));
      for (const auto& [outer, first, end] : runs)
        sampler.draw(outer_lists()[outer], inner_lists(), {&tokens_.inner[first], end - first},
                     &topics_[first]);
    });
  }

  void save(parallel::ArraySink& sink) const {
    Buffer<Topic> ordered;
    ordered.reserve(topics_.size());
    tokens_.in_corpus_order([&](std::size_t i) { ordered.push_back(topics_[i]); });
    sink.write("/topics/tokens", ordered);
  }

  CountTable document_counts() {
    return {[this](const auto& visit) {
              for (std::size_t d = 0; d < documents.size(); ++d) {
                for (const auto [topic, count] : documents[d]) visit(topic, count);
              }
            },
            [this](const auto& visit) {
              for (const Index length : tokens_.lengths) visit(static_cast<double>(length));
            }};
  }

  CountTable word_counts() {
    return {[this](const auto& visit) {
              for (std::size_t w = 0; w < words.size(); ++w) {
                for (const TopicCount& entry : words[w]) visit(0, entry.count);
              }
            },
            [this](const auto& visit) {
              for (const Index total : totals_)
                visit(comm_.is_root() ? static_cast<double>(total) : 0);
            }};
  }

  SparseCounts documents;
  SparseCounts words;

 private:
  SparseCounts& outer_lists() { return tokens_.by_word ? words : documents; }
  SparseCounts& inner_lists() { return tokens_.by_word ? documents : words; }

  /// Gives `work` each slice in turn, and ends with every slice back on its own rank.
  void for_each_slice(const std::function<void(int, const std::vector<Tokens::Run>&)>& work) {
    for (int turn = 0; turn < comm_.size(); ++turn) {
      const std::vector<Index> before = totals_;
      work(turn, tokens_.runs[(comm_.rank() + turn) % comm_.size()]);
      if (comm_.size() == 1) break;
      comm_.reduce_in_place(totals_);
      for (std::size_t t = 0; t < before.size(); ++t) totals_[t] -= (comm_.size() - 1) * before[t];
      words.starts = ring_shift(comm_, words.starts);
      words.cells = ring_shift(comm_, words.cells);
    }
    inner_lists().sort(totals_.size());
  }

  parallel::Comm comm_;
  Tokens tokens_;
  std::uint64_t seed_;
  Buffer<Topic> topics_;
  std::vector<Index> totals_;
};

/// Under a small β a word seldom enters a topic that lacks it, and the chain creeps. So the first
/// sweeps use a larger β, which falls to the real one. It stays well under the mean count of a word
/// in a topic, or it would drown the topics that it should help to form. From a lower start it
/// falls at the same pace, since sparse counts need longer to settle afterwards.
double burning_in(double beta, double mean_count, Index iteration, Index burn_in) {
  constexpr double highest = 0.06;
  const double first = std::min(highest, mean_count / 7);
  if (iteration >= burn_in || beta >= first) return beta;
  const double elapsed = static_cast<double>(iteration) / static_cast<double>(burn_in);
  return std::max(beta, first * std::pow(beta / highest, elapsed));
}

TopicFit::Row rows_of(const std::shared_ptr<Chain>& chain, SparseCounts Chain::*lists) {
  return [=](Index i, float* row) {
    std::fill_n(row, chain->totals().size(), 0.0F);
    for (const auto [topic, count] : ((*chain).*lists)[i]) row[topic] = static_cast<float>(count);
  };
}

}  // namespace

TopicFit fit_gibbs(linalg::ColumnMatrix counts, const TopicRequest& request) {
  const parallel::Comm comm = counts.comm;
  const auto chain = std::make_shared<Chain>(std::move(counts), request);
  TopicFit fit{.words = chain->tokens().slices,
               .of_word = rows_of(chain, &Chain::words),
               .of_document = rows_of(chain, &Chain::documents),
               .alpha = request.alpha,
               .beta = request.beta};
  Index done = 0;
  const parallel::ArraySource* saved = request.checkpoints->saved();
  comm.agree([&] { done = saved != nullptr ? load_history(*saved, fit) : 0; });
  chain->start(saved);
  const auto likelihood = [&] {
    const double of_documents = fit.alpha.evidence(comm, chain->document_counts());
    return (of_documents + fit.beta.evidence(comm, chain->word_counts())) /
           static_cast<double>(chain->tokens().total);
  };
  // A β that is to be learned must be left the time for that.
  const Index burn_in = fit.beta.is_fixed ? request.iterations * 9 / 10
                                          : std::min<Index>(100, request.iterations / 2);
  const double mean_count = static_cast<double>(chain->tokens().total) /
                            static_cast<double>(fit.words.total() * request.topics);
  constexpr Index before_learning = 20;
  Progress progress("sampling");
  while (done < request.iterations) {
    chain->sweep(done, fit.alpha.values, burning_in(fit.beta.values[0], mean_count, done, burn_in));
    if (++done % 5 == 0 && done > before_learning) {
      fit.alpha.learn(comm, chain->document_counts());
      if (done > burn_in) fit.beta.learn(comm, chain->word_counts());
    }
    if (done % 10 == 0 || done == request.iterations)
      fit.convergence.insert(fit.convergence.end(), {static_cast<double>(done), likelihood()});
    progress.update(static_cast<double>(done), static_cast<double>(request.iterations));
    request.checkpoints->offer(done, [&](parallel::ArraySink& sink) {
      save_history(sink, fit, done);
      chain->save(sink);
    });
  }
  fit.log_likelihood_per_token = likelihood();
  fit.totals.assign(chain->totals().begin(), chain->totals().end());
  return fit;
}

}  // namespace blendspace::methods
