#pragma once

#include <string_view>

#include "query/session.hpp"

namespace blendspace::query {

/// One end of an assertion as it is written, with its concept or `no_item`.
struct Phrase {
  std::string_view text;
  Item whole;
};

/// When the known concepts within a phrase stand in for it, so that `beer mug` borrows from `mug`.
/// A learned graph links its own phrases to their words, so it needs that only for other phrases.
enum class Borrowing { never, where_lacking, always };

/// Without a `borrowing`, as the model's own predictor needs it.
predict::Wording wording_of(const Session& session, Phrase start, int relation, Phrase end,
                            std::optional<Borrowing> borrowing = {});

/// Of an assertion as it is written: a learned model's confidence, any other's score, or NaN.
double rate_written(const Session& session, std::string_view start, int relation,
                    std::string_view end, Basis basis);

}  // namespace blendspace::query
