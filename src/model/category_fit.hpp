#pragma once

#include <cmath>

/// When a text gets a category. `tests/bench/fit_text.py categories` chooses the numbers.
namespace blendspace::model {

/// A text gets none if it is stranger than all but this share of the training documents...
inline constexpr double strangest_share = 0.03;
/// ...and no category scores this much for it.
inline constexpr double convincing_score = 0.4;

/// Where documents have several labels, a further one needs this score, and this share of the best
/// one's on top of it.
inline constexpr double further_label_score = 0.35;
inline constexpr double further_label_share = 0.4;

/// How unlike the training documents a text is, by how rare its words are in those.
class Strangeness {
 public:
  /// `rarity` is the term's weight, and `is_known` says whether the categoriser has it.
  void add(double count, double rarity, bool is_known) {
    const double damped = std::log1p(count);
    tokens_ += damped;
    rarities_ += damped * rarity;
    (is_known ? known_squares_ : unknown_squares_) += damped * rarity * damped * rarity;
  }
  double mean_rarity() const { return tokens_ > 0 ? rarities_ / tokens_ : 0; }

  /// `best_score` rests on the known words alone, so it counts for their share of the text.
  bool fits(double highest_rarity, double best_score) const {
    return mean_rarity() <= highest_rarity ||
           best_score * std::sqrt(known_squares_ / (known_squares_ + unknown_squares_)) >=
               convincing_score;
  }

 private:
  double tokens_ = 0;
  double rarities_ = 0;
  double known_squares_ = 0;
  double unknown_squares_ = 0;
};

/// What a categoriser has noted of its training documents. It is stored as one row of numbers.
struct CategoryHabits {
  /// The mean rarity past which a text is strange.
  double highest_rarity = 0;
  /// Of a word that no training document has. It is 0 where pruning hid words from the training,
  /// since an unknown word then says nothing.
  double unknown_rarity = 0;
  /// The most labels that one of them has.
  double most_labels = 1;
};

}  // namespace blendspace::model
