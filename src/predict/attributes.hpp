#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "graph/graph.hpp"
#include "model/array.hpp"
#include "model/lists.hpp"

namespace blendspace::predict {

struct AttributeValue {
  /// A position among the sorted names.
  std::uint32_t attribute;
  std::uint32_t is_date;
  double number;
};

/// A concept's value, among all of its attribute in their order.
struct OrderedValue {
  std::uint32_t attribute;
  Concept concept_id;
  double number;
};

/// How a difference of two numbers is spread among the assertions of a slot, beside how it is
/// spread among the same concepts paired at random. It is an answer's value of one attribute, less
/// the named concept's value of another, or less the middle value of its other answers.
struct Comparison {
  static constexpr std::size_t bins = 16;
  /// In place of `named_attribute`.
  static constexpr std::uint32_t of_other_answers = ~std::uint32_t{0};

  /// The logarithm of the ratio of the two densities.
  float log_ratio(double difference) const {
    return log_ratios[std::ranges::upper_bound(edges, difference) - edges.begin()];
  }

  std::uint32_t answer_attribute;
  std::uint32_t named_attribute;
  /// The middle one of the assertions' differences.
  double usual_difference;
  /// Ascending.
  std::array<double, bins - 1> edges;
  std::array<float, bins> log_ratios;
};

/// The concepts' numbers and dates, and what has been mined from them. It is immutable, so any
/// thread may ask.
class Attributes {
 public:
  /// `mined` has the comparisons, unless they are yet to be found.
  Attributes(const model::File& index, const model::File* mined);
  Attributes(const Attributes&) = delete;
  Attributes& operator=(const Attributes&) = delete;

  /// Ascending by attribute. Of several values for one, the middle one.
  std::span<const AttributeValue> of(Concept concept_id) const { return values_[concept_id]; }
  /// Null if it has none.
  const AttributeValue* find(Concept concept_id, std::uint32_t attribute) const;
  /// The middle value of an even sample of a run's ends, without `left_out`.
  std::optional<double> middle_of(const graph::Run& run, Concept left_out,
                                  std::uint32_t attribute) const;
  /// Up to `count` on either side of a number.
  std::span<const OrderedValue> around(std::uint32_t attribute, double number, Index count) const;
  /// The most telling first. One with the named concept is there for the forwards slot alone.
  std::span<const Comparison> comparisons(Slot slot) const { return comparisons_[slot]; }
  std::string name(std::uint32_t attribute) const { return std::string(names_[attribute]); }

 private:
  model::File file_;
  model::Strings names_;
  model::StoredLists<AttributeValue, std::uint64_t> values_;
  model::Mapped<OrderedValue, std::uint64_t> ordered_;
  model::StoredLists<Comparison, std::uint64_t> comparisons_;
};

}  // namespace blendspace::predict
