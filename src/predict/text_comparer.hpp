#pragma once

#include <algorithm>
#include <cmath>

#include "predict/texts.hpp"

namespace blendspace::predict {

/// How far one concept's description mentions another's name.
struct Mention {
  /// Of the name, by rarity; and the same with early words counting more.
  float share = 0;
  float prominent_share = 0;
  /// The share of the name that is in the first one's own name.
  float within_name = 0;

  /// A whole name says far more than half of one.
  float strength() const { return share * prominent_share; }
};

struct TextLikeness {
  float cosine = 0;
  /// The largest term of that cosine.
  float best_word = 0;
  /// Of the names, by their words and by their runs of letters.
  float name_cosine = 0;
  float letter_cosine = 0;
  /// By the held concept of the other, and by the other of the held one.
  Mention of_other;
  Mention of_held;
};

/// Holds one concept's terms, so that comparing another costs only a pass over that one's. For one
/// thread.
class TextComparer {
 public:
  explicit TextComparer(const Texts& texts) : texts_(texts), places_(texts.term_count()) {}

  void hold(Concept concept_id) {
    places_.clear();
    held_.clear();
    for (const TextField field : text_fields) {
      for (const TermWeight& each : texts_.terms(concept_id, field)) {
        places_.add(each.term);
        held_.push_back(each);
      }
    }
  }

  TextLikeness compare(Concept other) const {
    TextLikeness found;
    for_each_shared(other, TextField::words, [&](const TermWeight& held, const TermWeight& theirs) {
      found.cosine += held.weight * theirs.weight;
      found.best_word = std::max(found.best_word, held.weight * theirs.weight);
      found.name_cosine += std::sqrt(held.name_share * theirs.name_share);
      add_mention(held, theirs, found.of_other);
      add_mention(theirs, held, found.of_held);
    });
    for_each_shared(other, TextField::letters,
                    [&](const TermWeight& held, const TermWeight& theirs) {
                      found.letter_cosine += held.weight * theirs.weight;
                    });
    return found;
  }

  /// Calls `visit(held, theirs)` for each term that both have.
  template <class Visit>
  void for_each_shared(Concept other, TextField field, Visit visit) const {
    if (held_.empty()) return;
    for (const TermWeight& theirs : texts_.terms(other, field)) {
      if (const std::uint32_t place = places_.find(theirs.term); place != graph::Places::none)
        visit(held_[place], theirs);
    }
  }

 private:
  static void add_mention(const TermWeight& in_text, const TermWeight& in_name, Mention& mention) {
    mention.share += in_text.prominence > 0 ? in_name.name_share : 0;
    mention.prominent_share += in_text.prominence * in_name.name_share;
    mention.within_name += in_text.name_share > 0 ? in_name.name_share : 0;
  }

  const Texts& texts_;
  graph::Places places_;
  std::vector<TermWeight> held_;
};

}  // namespace blendspace::predict
