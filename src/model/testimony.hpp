#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "model/description.hpp"
#include "model/layout.hpp"
#include "recipe/recipe.hpp"

/// The one rule for what the sources say of a triple. docs/methods.md has it in words.
namespace blendspace::model {

/// What one source says of a triple.
struct Statement {
  bool asserts() const { return value > 0 || opposed > 0; }
  bool denies() const { return value < 0 || opposed > 0; }

  /// The value of its cell: negative for a denial.
  float value = 0;
  /// Where the source both asserts and denies it, the weight of the weaker side.
  float opposed = 0;
};

/// From a cell's numbers, which may be too large for a float.
Statement statement_of(double value, double opposed = 0);

/// Each source's weight over that of the heaviest source that could speak of the same triples.
std::vector<double> relative_weights(const recipe::Recipe& recipe,
                                     std::span<const SourceSummary> sources);

/// A denial that nobody opposes rules a triple out, if its sources have this relative weight
/// together. It is low enough that the usual choices of `tune` leave every source's denials whole.
inline constexpr double veto_weight = 0.25;

enum class Finding : std::uint8_t {
  unknown,
  asserted,
  denied,
  /// Nobody asserts it, and those that deny it are too light to rule it out.
  doubted
};

/// The statements of all sources on one triple.
class Testimony {
 public:
  /// A source of weight 0 has no say.
  void add(Statement statement, double relative_weight);

  /// The heavier side wins, by the sum of value times relative weight. In a draw the denial stands.
  Finding finding() const;
  /// The sum of the winning side's values, less the share that the other side takes back. A denial
  /// that stands in a draw keeps its whole weight, and a doubt counts by its sources' weights.
  float weight() const;
  /// Of what is doubted: the logarithm of the share of its odds that is left.
  float penalty() const;
  bool is_contradiction() const { return has_assertion_ && has_denial_; }

 private:
  struct Part {
    double sum = 0;
    double weighted = 0;
  };
  bool is_draw() const;

  Part for_;
  Part against_;
  double opposed_ = 0;
  double deniers_weight_ = 0;
  bool has_assertion_ = false;
  bool has_denial_ = false;
};

/// One source's statement, seen from a concept: `other` fills its open slot.
struct SourceEdge {
  std::pair<Slot, Index> key() const { return {slot, other}; }
  Slot slot;
  std::uint32_t source;
  Index other;
  Statement statement;
};

/// Calls `visit(run, testimony)` for each run of equal keys. An item has a `key()`, a `source` and
/// a `statement`.
template <class Item, class Visit>
void for_each_testimony(std::span<const Item> sorted, std::span<const double> relative_weights,
                        Visit visit) {
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    Testimony testimony;
    for (; end < sorted.size() && sorted[end].key() == sorted[first].key(); ++end)
      testimony.add(sorted[end].statement, relative_weights[sorted[end].source]);
    visit(sorted.subspan(first, end - first), testimony);
  }
}

}  // namespace blendspace::model
