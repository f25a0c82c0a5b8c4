#include <algorithm>
#include <bit>
#include <cstring>

#include "core/interner.hpp"
#include "core/sorted.hpp"
#include "learning/details/details.hpp"
#include "learning/mining/by_concept.hpp"
#include "model/attribute.hpp"
#include "model/schema.hpp"
#include "parallel/dictionary.hpp"

namespace blendspace::learning {
namespace {

namespace schema = model::schema::learned;
using predict::AttributeValue;
using predict::OrderedValue;

/// Bytes that sort as the values do, followed by the value itself.
std::string sort_key(const OrderedValue& value) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  const auto bits = std::bit_cast<std::uint64_t>(value.number + 0.0);
  const std::array<std::uint64_t, 3> parts{
      __builtin_bswap64(value.attribute),
      __builtin_bswap64((bits & sign) != 0 ? ~bits : bits | sign),
      __builtin_bswap64(value.concept_id)};
  return std::string(reinterpret_cast<const char*>(parts.data()), sizeof parts)
      .append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// Collective.
void write_ordered(parallel::ArraySink& sink, StringTable keys) {
  const StringTable sorted =
      parallel::number_strings(sink.comm(), std::move(keys)).dictionary.owned;
  std::vector<OrderedValue> values(sorted.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    std::memcpy(&values[i], sorted[i].end() - sizeof(OrderedValue), sizeof(OrderedValue));
  parallel::write_structs<std::uint64_t>(sink, schema::ordered_attributes, values);
}

}  // namespace

void write_attribute_index(parallel::ArraySink& sink, const Base& base) {
  Interner names;
  Lists<AttributeValue> lists;
  base.comm.agree([&] {
    const StringTable labels = owned_labels(base);
    PairCursor stored(base.file.file(), model::schema::attributes);
    for (std::size_t i = 0; i < labels.size(); ++i) {
      std::vector<model::Attribute> all;
      std::ranges::transform(stored.values_of(labels[i]), std::back_inserter(all),
                             model::Attribute::from_text);
      std::ranges::sort(all, {},
                        [](const auto& each) { return std::pair(each.name, each.number); });
      for (std::size_t first = 0; first < all.size();) {
        const auto of_name = with_key(all, all[first].name, &model::Attribute::name);
        const model::Attribute& middle = of_name[of_name.size() / 2];
        lists.rows.push_back(
            {names.add(middle.name).first, middle.is_date ? 1U : 0U, middle.number});
        first += of_name.size();
      }
      lists.end_list();
    }
  });
  // The numbers ascend as the names do, so each concept's list stays in order.
  const parallel::Numbered numbered = parallel::number_strings(base.comm, names.strings());
  const Buffer<std::uint64_t> starts = lists.starts();
  StringTable keys;
  for (Index own = 0; own < base.owners.size(); ++own) {
    for (AttributeValue& value : std::span(lists.rows).subspan(starts[own], lists.sizes[own])) {
      value.attribute = static_cast<std::uint32_t>(numbered.ids[value.attribute]);
      keys.push_back(sort_key(
          {value.attribute, static_cast<Concept>(base.owners.begin() + own), value.number}));
    }
  }
  sink.write_strings(schema::attribute_names, numbered.dictionary.owned);
  sink.write_offsets(schema::attribute_starts, starts);
  parallel::write_structs<std::uint64_t>(sink, schema::attribute_values, lists.rows);
  write_ordered(sink, std::move(keys));
}

}  // namespace blendspace::learning
