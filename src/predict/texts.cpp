#include "predict/texts.hpp"

#include <algorithm>
#include <cmath>

#include "model/schema.hpp"

namespace blendspace::predict {

namespace schema = model::schema::learned;

TermLists weigh_terms(std::span<const text::ConceptTerm> terms, std::span<const TermNumber> numbers,
                      std::span<const float> rarities) {
  TermLists lists;
  for (std::size_t t = 0; t < terms.size(); ++t)
    lists[terms[t].is_letters() ? 1 : 0].push_back(
        {numbers[t], text::term_weight(terms[t].count, rarities[t]),
         terms[t].is_in_name ? rarities[t] : 0, terms[t].prominence});
  for (std::vector<TermWeight>& list : lists) {
    float squares = 0;
    float name = 0;
    for (const TermWeight& each : list) {
      squares += each.weight * each.weight;
      name += each.name_share;
    }
    for (TermWeight& each : list) {
      each.weight /= std::sqrt(squares);
      each.name_share = name > 0 ? each.name_share / name : 0;
    }
    std::ranges::sort(list, {}, &TermWeight::term);
  }
  return lists;
}

float Texts::cosine(Concept one, Concept other, TextField field) const {
  const std::span<const TermWeight> theirs = terms(other, field);
  float sum = 0;
  auto next = theirs.begin();
  for (const TermWeight& each : terms(one, field)) {
    while (next != theirs.end() && next->term < each.term) ++next;
    if (next != theirs.end() && next->term == each.term) sum += each.weight * next->weight;
  }
  return sum;
}

Texts::Texts(const model::File& index, const model::File* mined)
    : file_(index),
      words_(file_, schema::term_words),
      counts_(index, schema::term_counts, model::Checking::by_the_reader),
      terms_(index, schema::term_starts, schema::concept_terms),
      holders_(index, schema::term_holder_starts, schema::term_holders),
      concepts_(static_cast<Concept>(terms_.size() / 2)) {
  if (mined != nullptr) analogues_ = {*mined, schema::text_analogue_starts, schema::text_analogues};
}

Texts::Texts(const model::File& file, Concept concepts,
             const std::map<Concept, std::vector<text::ConceptTerm>>& given)
    : Texts(file, &file) {
  const model::Strings stored(file_, schema::terms);
  const model::Array<float> stored_rarities(file_, schema::term_rarities);
  const float rarest = text::term_rarity(1, concepts_);
  concepts_ = concepts;
  std::map<std::string_view, TermNumber> new_terms;
  for (const auto& [concept_id, terms] : given) {
    std::vector<TermNumber> numbers;
    std::vector<float> rarities;
    for (const text::ConceptTerm& each : terms) {
      const Index known = stored.find(each.term);
      if (known < 0 && new_terms.try_emplace(each.term, term_count()).second)
        new_words_.push_back(each.word);
      numbers.push_back(known < 0 ? new_terms.at(each.term) : static_cast<TermNumber>(known));
      rarities.push_back(known < 0 ? rarest : stored_rarities[known]);
    }
    const Concept holder = concept_id;
    for (const auto& list : given_[holder].terms = weigh_terms(terms, numbers, rarities)) {
      for (const TermWeight& each : list)
        for_each_holding(each, [&](Holding holding, float weight) {
          given_holders_[2 * Index{each.term} + static_cast<Index>(holding)].push_back(
              {holder, weight});
        });
    }
  }
  for (auto& [list, holders] : given_holders_) {
    std::ranges::stable_sort(holders, std::greater(), &WeightedConcept::weight);
    holders.resize(std::min(holders.size(), most_term_holders));
  }
}

std::vector<WeightedConcept> Texts::find_analogues(Concept concept_id, TextField field,
                                                   graph::Sums& sums) const {
  constexpr std::array<Index, text_fields.size()> kept{24, 12};
  return likest(
      concept_id, field, kept.at(list_of(field)), [](Concept /*other*/) { return true; }, sums);
}

std::vector<WeightedConcept> Texts::likest(Concept concept_id, TextField field, Index count,
                                           const std::function<bool(Concept)>& allows,
                                           graph::Sums& sums) const {
  // A long text is searched for by its heaviest terms.
  constexpr std::size_t most_terms_sought = 24;
  const std::span<const TermWeight> own = terms(concept_id, field);
  std::vector<TermWeight> sought(own.begin(), own.end());
  std::ranges::stable_sort(sought, std::greater(), &TermWeight::weight);
  sought.resize(std::min(sought.size(), most_terms_sought));
  for (const TermWeight& each : sought)
    for_each_holder(each.term, Holding::anywhere, [&](const WeightedConcept& holder) {
      sums.add(holder.concept_id, each.weight * holder.weight);
    });
  Best best(count);
  sums.drain([&](Concept other, float sum) {
    if (other != concept_id && best.admits(sum) && allows(other)) best.offer(other, sum);
  });
  std::vector<WeightedConcept> found;
  for (const Scored& each : best.take()) {
    const auto other = static_cast<Concept>(each.item);
    found.push_back({other, cosine(concept_id, other, field)});
  }
  std::ranges::stable_sort(found, std::greater(), &WeightedConcept::weight);
  return found;
}

std::span<const WeightedConcept> Texts::analogues(Concept concept_id, TextField field) const {
  const GivenText* given = given_to(concept_id);
  if (given == nullptr) return analogues_[2 * Index{concept_id} + list_of(field)];
  return given->analogues.at(list_of(field)).get([&] {
    return sums_.with([&] { return graph::Sums(concepts_); },
                      [&](graph::Sums& sums) { return find_analogues(concept_id, field, sums); });
  });
}

std::string Texts::word(TermNumber term) const {
  return term < words_.size() ? std::string(words_[term]) : new_words_.at(term - words_.size());
}

}  // namespace blendspace::predict
