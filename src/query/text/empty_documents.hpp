#pragma once

#include "model/model.hpp"

namespace blendspace::query {

/// Whether the item is a document without a term. Its factor is then the prior of the topics, or
/// what centring has left, and says nothing about it. A slim copy has zeros in that place.
inline bool is_empty_document(const model::StoredModel& model, model::Item item) {
  if (!model.has_cells || model.is_row(item) || model.kind(item) != model::Kind::document)
    return false;
  return std::ranges::none_of(model.blocks, [&](const model::StoredBlock& block) {
    const Index place = block.place_of(model.column_of(item));
    return place >= 0 &&
           std::ranges::any_of(block.values.span(block.starts[place], block.starts[place + 1]),
                               [](double count) { return count != 0; });
  });
}

}  // namespace blendspace::query
