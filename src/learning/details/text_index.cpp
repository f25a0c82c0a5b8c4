#include <algorithm>
#include <tuple>

#include "core/interner.hpp"
#include "core/log.hpp"
#include "learning/details/details.hpp"
#include "learning/mining/by_concept.hpp"
#include "model/schema.hpp"
#include "parallel/dictionary.hpp"
#include "query/describer.hpp"

namespace blendspace::learning {
namespace {

namespace schema = model::schema::learned;
using predict::TermNumber;
using predict::WeightedConcept;

/// Collective. For each of this rank's concepts, whether --names has given it its label. Such a
/// concept has its id as an alias.
std::vector<bool> are_named(const Base& base) {
  std::vector<Concept> named;
  base.comm.agree([&] {
    if (!base.recipe.has_names()) return;
    const model::schema::Pairs aliases(model::schema::aliases);
    const model::Strings labels(base.file.file(), aliases.labels);
    const auto share = parallel::Partition::even(base.comm, labels.size());
    for (Index i = share.begin(); i < share.end(); ++i) {
      if (const Index row = base.session.lexicon.exact(labels[i]); row != model::no_item)
        named.push_back(static_cast<Concept>(row));
    }
  });
  std::vector<bool> is_named(base.owners.size(), false);
  for (const Concept row :
       parallel::send_to(base.comm, named, [&](Concept each) { return base.owners.owner(each); }))
    is_named[row - base.owners.begin()] = true;
  return is_named;
}

/// One concept on one of a term's lists.
struct Posting {
  Index list;
  WeightedConcept holder;
};

/// Sorts them by list, and leaves each list its heaviest.
void keep_heaviest(Buffer<Posting>& postings) {
  std::ranges::sort(postings, {}, [](const Posting& each) {
    return std::tuple(each.list, -each.holder.weight, each.holder.concept_id);
  });
  std::size_t kept = 0;
  for (const Posting& each : postings) {
    if (kept < predict::most_term_holders ||
        postings[kept - predict::most_term_holders].list != each.list)
      postings[kept++] = each;
  }
  postings.resize(kept);
}

/// Every member is collective.
class TextIndexer {
 public:
  explicit TextIndexer(const Base& base) : base_(base), is_named_(are_named(base)) {}

  void write(parallel::ArraySink& sink) {
    for_each_concept([&](Concept /*own*/, const std::vector<text::ConceptTerm>& terms) {
      described_ += terms.empty() ? 0 : 1;
      for (const text::ConceptTerm& each : terms) count(each);
    });
    write_terms(sink);
    Lists<predict::TermWeight> lists;
    Buffer<Posting> postings;
    for_each_concept([&](Concept own, const std::vector<text::ConceptTerm>& terms) {
      for (const std::vector<predict::TermWeight>& list : weighed(terms)) {
        for (const predict::TermWeight& each : list) {
          lists.rows.push_back(each);
          for_each_holding(each, [&](predict::Holding holding, float weight) {
            postings.push_back({2 * Index{each.term} + static_cast<Index>(holding), {own, weight}});
          });
        }
        lists.end_list();
      }
    });
    sink.write_offsets(schema::term_starts, lists.starts());
    parallel::write_structs<std::uint32_t>(sink, schema::concept_terms, lists.rows);
    release(lists.rows);
    write_holders(sink, std::move(postings));
    log::note(fmt::format("{} a description or a name as evidence",
                          counted(base_.comm.sum(described_), "concept has", "concepts have")));
  }

 private:
  /// Calls `visit(concept, terms)` for each of this rank's. Twice costs less than keeping them.
  template <class Visit>
  void for_each_concept(Visit visit) const {
    base_.comm.agree([&] {
      const StringTable labels = owned_labels(base_);
      query::ConceptDescriber describer(base_.session.model);
      PairCursor descriptions(base_.file.file(), model::schema::descriptions);
      for (std::size_t i = 0; i < labels.size(); ++i) {
        const auto own = static_cast<Concept>(base_.owners.begin() + i);
        const std::vector<std::string_view> bags = descriptions.values_of(labels[i]);
        // The other rows are the terms of a corpus, or those of a table.
        visit(own, !bags.empty() || base_.session.graph->is_stated(own)
                       ? describer.terms_of(labels[i], is_named_[i], bags)
                       : std::vector<text::ConceptTerm>());
      }
    });
  }

  static bool is_plainer(std::string_view word, std::string_view other) {
    return std::pair(word.size(), word) < std::pair(other.size(), other);
  }

  /// Local, as is the next.
  void count(const text::ConceptTerm& each) {
    const auto [term, is_new] = terms_.add(each.term);
    if (is_new) {
      holders_.push_back(0);
      words_.push_back(each.word);
    }
    ++holders_[term];
    if (is_plainer(each.word, words_[term])) words_[term] = each.word;
  }

  predict::TermLists weighed(const std::vector<text::ConceptTerm>& terms) const {
    std::vector<TermNumber> numbers;
    std::vector<float> rarities;
    for (const text::ConceptTerm& each : terms) {
      const LocalIndex term = terms_.find(each.term);
      numbers.push_back(static_cast<TermNumber>(numbered_.ids[term]));
      rarities.push_back(rarities_[term]);
    }
    return predict::weigh_terms(terms, numbers, rarities);
  }

  void write_terms(parallel::ArraySink& sink) {
    numbered_ = parallel::number_strings(base_.comm, terms_.strings());
    const parallel::Partition& owners = numbered_.dictionary.owners;
    if (owners.total() > most_concepts)
      fail("the descriptions have over {} distinct words, which is the limit; shorten them",
           with_commas(most_concepts));
    std::vector<int> destinations;
    StringTable own_words;
    for (std::size_t t = 0; t < words_.size(); ++t) {
      destinations.push_back(owners.owner(numbered_.ids[t]));
      own_words.push_back(words_[t]);
    }
    const parallel::Route route(base_.comm, destinations);
    const Buffer<Index> ids = route.send(numbered_.ids);
    const Buffer<Index> counts = route.send(holders_);
    const StringTable spellings = route.send(own_words);
    std::vector<double> totals(owners.size(), 0);
    std::vector<std::string_view> plainest(owners.size());
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const Index own = ids[i] - owners.begin();
      if (totals[own] == 0 || is_plainer(spellings[i], plainest[own])) plainest[own] = spellings[i];
      totals[own] += static_cast<double>(counts[i]);
    }
    const auto described = base_.comm.sum<double>(described_);
    std::vector<float> rarities;
    StringTable words;
    for (Index own = 0; own < owners.size(); ++own) {
      rarities.push_back(text::term_rarity(totals[own], described));
      words.push_back(plainest[own]);
    }
    sink.write_strings(schema::terms, numbered_.dictionary.owned);
    sink.write_strings(schema::term_words, words);
    sink.write(schema::term_rarities, rarities);
    sink.write(schema::term_counts, std::vector<float>(totals.begin(), totals.end()));
    std::vector<float> answers;
    for (const Index id : ids) answers.push_back(rarities[id - owners.begin()]);
    rarities_ = route.reply(answers);
  }

  void write_holders(parallel::ArraySink& sink, Buffer<Posting> postings) const {
    const parallel::Partition& owners = numbered_.dictionary.owners;
    keep_heaviest(postings);
    postings = parallel::send_to(base_.comm, postings,
                                 [&](const Posting& each) { return owners.owner(each.list / 2); });
    keep_heaviest(postings);
    Lists<WeightedConcept> lists;
    auto next = postings.begin();
    for (Index list = 2 * owners.begin(); list < 2 * owners.end(); ++list) {
      for (; next != postings.end() && next->list == list; ++next)
        lists.rows.push_back(next->holder);
      lists.end_list();
    }
    sink.write_offsets(schema::term_holder_starts, lists.starts());
    parallel::write_structs<std::uint32_t>(sink, schema::term_holders, lists.rows);
  }

  const Base& base_;
  std::vector<bool> is_named_;
  Index described_ = 0;
  /// Those of this rank's concepts, and then something for each of them.
  Interner terms_;
  std::vector<Index> holders_;
  std::vector<std::string> words_;
  parallel::Numbered numbered_;
  Buffer<float> rarities_;
};

}  // namespace

void write_text_index(parallel::ArraySink& sink, const Base& base) {
  TextIndexer(base).write(sink);
}

void mine_text_analogues(parallel::ArraySink& sink, const Mining& mining,
                         const predict::Texts& texts) {
  graph::Sums sums(texts.concepts());
  const Lists<WeightedConcept> found = mine_by_concept<WeightedConcept>(
      mining, "comparing texts", [&](Concept own, Lists<WeightedConcept>& lists) {
        for (const predict::TextField field : predict::text_fields) {
          std::ranges::copy(texts.find_analogues(own, field, sums), std::back_inserter(lists.rows));
          lists.end_list();
        }
      });
  sink.write_offsets(schema::text_analogue_starts, found.starts());
  parallel::write_structs<std::uint32_t>(sink, schema::text_analogues, found.rows);
}

}  // namespace blendspace::learning
