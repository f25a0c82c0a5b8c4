#pragma once

#include <string>
#include <vector>

#include "query/text/fold_in.hpp"
#include "recipe/reading.hpp"

namespace blendspace::evaluate {

/// How files are read that are like those of a model's first source of documents, or its first
/// source.
recipe::Reading reading_like(const query::Session& session, std::vector<std::string> paths);

/// The documents, rows or new concepts of some files, in the order in which they first appear; of
/// `parts` equal ranges of them, number `part`. Of an assertion's two concepts, those that the
/// model lacks are new; if it has both, the start is taken.
std::vector<query::NewItem> read_new_items(const query::Session& session,
                                           const recipe::Reading& reading, int part = 0,
                                           int parts = 1);

}  // namespace blendspace::evaluate
