#pragma once

#include "blend/entries.hpp"

/// Carries cells across *links*: a block with one column for each name that is linked, whose rows
/// are the names it is linked to.
namespace blendspace::blend {

/// A cell on its way to the rank that owns `name`, the global name of its column.
struct AddressedCell {
  Index name;
  KeyedCell entry;
};

/// Collective. Takes each cell to its owner.
UnsortedBlock deliver(const Blend& blend, const Buffer<AddressedCell>& cells);

/// Local. Appends the links, each turned round.
void reverse_links(const Blend& blend, const Block& links, Buffer<AddressedCell>& out);

/// Local. Appends a copy of each column of `block` under every name that its own is linked to.
void translate_columns(const Blend& blend, const Block& links, const Block& block,
                       Buffer<AddressedCell>& out);

/// Collective. Appends a copy of each row of `block` under every name that it is linked to.
void translate_rows(const Blend& blend, const Block& links, const Block& block,
                    Buffer<AddressedCell>& out);

}  // namespace blendspace::blend
