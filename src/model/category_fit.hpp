#pragma once

#include <cmath>
#include <vector>

/// When a text gets a category. `tests/bench/fit_text.py categories` chooses the numbers.
namespace blendspace::model {

/// A text gets none if it is more novel than all but this share of the training documents...
inline constexpr double outlier_share = 0.03;
/// ...and no category scores this much for it.
inline constexpr double convincing_score = 0.4;

/// Where documents have several labels, a further one needs this score, and this share of the best
/// one's on top of it.
inline constexpr double further_label_score = 0.35;
inline constexpr double further_label_share = 0.4;

/// Novelty detection: how unlike the training documents a text is, by how rare its words are in
/// those.
class Novelty {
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

/// What the training documents allow a text. It is stored as one row of numbers.
struct LabelLimits {
  /// The mean rarity past which a text is an outlier.
  double highest_rarity = 0;
  /// Of a word that no training document has. It is 0 where pruning hid words from the training,
  /// since an unknown word then says nothing.
  double unknown_rarity = 0;
  /// The most labels that one of them has.
  double most_labels = 1;
};

/// What turns a text's scores into its labels.
struct LabellingRule {
  LabelLimits limits;
  /// Each category's mean target. One that is mostly a later label was trained to score lower.
  std::vector<double> scales;
};

}  // namespace blendspace::model
