#include "predict/attributes.hpp"

#include <utility>

#include "core/sorted.hpp"
#include "model/schema.hpp"

namespace blendspace::predict {

namespace schema = model::schema::learned;

Attributes::Attributes(const model::File& index, const model::File* mined)
    : file_(index),
      names_(file_, schema::attribute_names),
      values_(index, schema::attribute_starts, schema::attribute_values),
      ordered_(index, schema::ordered_attributes, model::Checking::by_the_reader) {
  if (mined != nullptr) comparisons_ = {*mined, schema::comparison_starts, schema::comparisons};
}

const AttributeValue* Attributes::find(Concept concept_id, std::uint32_t attribute) const {
  const std::span<const AttributeValue> found =
      with_key(of(concept_id), attribute, &AttributeValue::attribute);
  return found.empty() ? nullptr : found.data();
}

std::optional<double> Attributes::middle_of(const graph::Run& run, Concept left_out,
                                            std::uint32_t attribute) const {
  constexpr std::size_t most_sampled = 9;
  std::array<double, most_sampled> numbers{};
  std::size_t count = 0;
  for_each_spaced(run.ends, most_sampled, [&](Concept end) {
    if (const AttributeValue* value = end != left_out ? find(end, attribute) : nullptr)
      numbers.at(count++) = value->number;
  });
  if (count == 0) return std::nullopt;
  std::nth_element(numbers.begin(), numbers.begin() + count / 2, numbers.begin() + count);
  return numbers.at(count / 2);
}

std::span<const OrderedValue> Attributes::around(std::uint32_t attribute, double number,
                                                 Index count) const {
  const Index middle = bisect(0, std::ssize(ordered_), [&](Index i) {
    const OrderedValue& each = ordered_.checked(i, i + 1).front();
    return std::pair(each.attribute, each.number) < std::pair(attribute, number);
  });
  return with_key(ordered_.checked(std::max<Index>(0, middle - count),
                                   std::min(std::ssize(ordered_), middle + count)),
                  attribute, &OrderedValue::attribute);
}

}  // namespace blendspace::predict
