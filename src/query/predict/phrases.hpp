#pragma once

#include "query/session.hpp"

#include <string_view>
#include <vector>

namespace blendspace::query {

/// For a model that has not learned: the score of an assertion as it is written, or NaN. But for a
/// classic model, a phrase also stands for the known concepts within it, so that `beer mug` borrows
/// from `mug`, and gets a score even where the model lacks it.
float score_written(const Session& session, std::string_view start, int relation,
                    std::string_view end, Basis basis);

/// One end of an assertion as it is written, with its concept or `no_item`.
struct Phrase {
  std::string_view text;
  Item whole;
};

/// For a learned model, which knows the words of its own phrases. Only where it lacks a phrase do
/// the concepts within that stand in.
learned::Wording wording_of(const Lexicon& lexicon, Phrase start, int relation, Phrase end);

/// A learned model's confidence in an assertion as it is written, or NaN.
double confidence_in(const Session& session, std::string_view start, int relation,
                     std::string_view end, Basis basis);

}  // namespace blendspace::query
