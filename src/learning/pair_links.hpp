#pragma once

#include <span>
#include <vector>

#include "learning/assertions.hpp"

namespace blendspace::learning {

/// A triple is *linked* if another assertion joins its two concepts, as its inverse does. Where the
/// data was cut by pairs, as `split` cuts it, no validation triple is linked in the sources. A
/// ranker that saw only those would learn that a linked triple is false.
///
/// Such a cut shows in the file: its triples are linked to each other, as often as the sources'
/// are. A file that has no linked triples of either kind is taken at its word, with a warning.
///
/// Collective. The linked triples of `slice`, which is an even sample of the assertions, if
/// `validation` was cut by pairs; otherwise none. Both are ascending, and have one triple for a
/// fact of a symmetric relation.
std::vector<Triple> missing_linked(const Base& base, const WeightedTriples& assertions,
                                   std::span<const Triple> validation,
                                   std::span<const Triple> slice);

}  // namespace blendspace::learning
