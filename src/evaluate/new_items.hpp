#pragma once

#include <vector>

#include "query/session.hpp"
#include "query/text/fold_in.hpp"
#include "recipe/reading.hpp"

namespace blendspace::evaluate {

/// How files are read that are like those of a model's first source of documents, or its first
/// source.
recipe::Reading reading_like(const query::Session& session, const InputFiles& files);

/// As `Model::read_new_items`. The parts are dealt by a hash of the labels.
std::vector<NewItem> read_new_items(const query::Session& session, const recipe::Reading& reading,
                                    int part = 0, int parts = 1);

}  // namespace blendspace::evaluate
