#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/best.hpp"
#include "core/shared.hpp"
#include "graph/places.hpp"
#include "model/array.hpp"
#include "model/lists.hpp"
#include "text/description.hpp"

namespace blendspace::predict {

/// A position among the sorted terms: stems, and runs of letters from names.
using TermNumber = std::uint32_t;

/// A concept's terms are two lists: its stems, and the runs of letters of its name.
enum class TextField : std::uint8_t { words, letters };
inline constexpr std::array text_fields{TextField::words, TextField::letters};

struct TermWeight {
  TermNumber term;
  /// By tf-idf. Those of one list have the length 1.
  float weight;
  /// Its share of the name, by rarity. 0 if it is not in the name.
  float name_share;
  /// As `text::ConceptTerm` has it.
  float prominence;
};
using TermLists = std::array<std::vector<TermWeight>, text_fields.size()>;

/// `numbers` and `rarities` are those of `terms`. Each list ascends.
TermLists weigh_terms(std::span<const text::ConceptTerm> terms, std::span<const TermNumber> numbers,
                      std::span<const float> rarities);

struct WeightedConcept {
  Concept concept_id;
  float weight;
};

/// A term has two lists of the concepts that have it: with its weight, and with its share of their
/// names. Each is cut to the heaviest so many, which bounds the work for a common term.
enum class Holding : std::uint8_t { anywhere, in_name };
inline constexpr std::size_t most_term_holders = 400;

/// The concepts' descriptions and names, as an inverted index. It is immutable, so any thread may
/// ask.
class Texts {
 public:
  /// `mined` has the analogues, unless they are yet to be found.
  Texts(const model::File& index, const model::File* mined);
  /// With other terms for some concepts, in a graph of `concepts`.
  Texts(const model::File& file, Concept concepts,
        const std::map<Concept, std::vector<text::ConceptTerm>>& given);
  Texts(const Texts&) = delete;
  Texts& operator=(const Texts&) = delete;

  Concept concepts() const { return concepts_; }
  TermNumber term_count() const {
    return static_cast<TermNumber>(words_.size() + new_words_.size());
  }
  bool has(Index item) const {
    return item >= 0 && item < concepts_ &&
           !terms(static_cast<Concept>(item), TextField::words).empty();
  }
  std::span<const TermWeight> terms(Concept concept_id, TextField field) const {
    if (const GivenText* given = given_to(concept_id)) return given->terms[list_of(field)];
    return terms_[2 * Index{concept_id} + list_of(field)];
  }
  /// Calls `visit` with each WeightedConcept.
  template <class Visit>
  void for_each_holder(TermNumber term, Holding holding, Visit visit) const {
    const Index list = 2 * Index{term} + static_cast<Index>(holding);
    for (const WeightedConcept& holder : holders_[list]) {
      if (given_to(holder.concept_id) == nullptr) visit(holder);
    }
    if (const auto more = given_holders_.find(list); more != given_holders_.end())
      std::ranges::for_each(more->second, visit);
  }
  /// The concepts whose lists of this field have the highest cosines with its own, the likest
  /// first.
  std::span<const WeightedConcept> analogues(Concept concept_id, TextField field) const;
  /// Works out `count` such among those that are allowed, with room for a sum for each concept.
  std::vector<WeightedConcept> likest(Concept concept_id, TextField field, Index count,
                                      const std::function<bool(Concept)>& allows,
                                      graph::Sums& sums) const;
  /// Its analogues, worked out so.
  std::vector<WeightedConcept> find_analogues(Concept concept_id, TextField field,
                                              graph::Sums& sums) const;
  float cosine(Concept one, Concept other, TextField field = TextField::words) const;
  /// How many stored concepts have a term.
  float holder_count(TermNumber term) const {
    return term < counts_.size() ? counts_.checked(term, Index{term} + 1).front() : 0;
  }
  /// A spelling of a stem.
  std::string word(TermNumber term) const;

 private:
  struct GivenText {
    TermLists terms;
    std::array<Lazy<std::vector<WeightedConcept>>, text_fields.size()> analogues;
  };

  static Index list_of(TextField field) { return static_cast<Index>(field); }
  const GivenText* given_to(Concept concept_id) const {
    if (given_.empty()) return nullptr;
    const auto found = given_.find(concept_id);
    return found != given_.end() ? &found->second : nullptr;
  }

  model::File file_;
  model::Strings words_;
  model::Mapped<float> counts_;
  model::StoredLists<TermWeight, std::uint32_t> terms_;
  model::StoredLists<WeightedConcept, std::uint32_t> holders_;
  model::StoredLists<WeightedConcept, std::uint32_t> analogues_;
  Concept concepts_;

  std::map<Concept, GivenText> given_;
  std::map<Index, std::vector<WeightedConcept>> given_holders_;
  std::vector<std::string> new_words_;
  Pool<graph::Sums> sums_;
};

/// Calls `visit(holding, weight)` for each of a term's lists that its holder belongs on.
template <class Visit>
void for_each_holding(const TermWeight& term, Visit visit) {
  visit(Holding::anywhere, term.weight);
  if (term.name_share > 0) visit(Holding::in_name, term.name_share);
}

}  // namespace blendspace::predict
