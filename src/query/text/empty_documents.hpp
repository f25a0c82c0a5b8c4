#pragma once

#include "model/model.hpp"

namespace blendspace::query {

/// Whether the item is a document without a term. Its factor is then the prior of the topics, or
/// what centring has left, and says nothing about it. A slim copy has zeros in that place.
inline bool is_empty_document(const model::Model& model, model::Item item) {
  if (!model.has_cells || model.is_row(item) || model.kind(item) != model::Kind::document)
    return false;
  return std::ranges::none_of(model.blocks, [&](const model::StoredBlock& block) {
    const Index place = block.place_of(model.column_of(item));
    if (place < 0) return false;
    for (Index i = block.starts[place], end = block.starts[place + 1]; i < end; ++i) {
      if (block.values[i] != 0) return true;
    }
    return false;
  });
}

}  // namespace blendspace::query
