#pragma once

#include "query/session.hpp"

#include <string_view>

namespace blendspace::query {

/// The score of an assertion as it is written, or NaN. But for a classic model, a phrase also
/// stands for the known concepts within it, so that `beer mug` borrows from `mug`, and gets a score
/// even where the model lacks it.
float score_written(const Session& session, std::string_view start, int relation,
                    std::string_view end);

}  // namespace blendspace::query
