#pragma once

#include <string>

#include "evaluate/measures.hpp"
#include "query/session.hpp"

/// Measures of a knowledge model. Each reports `coverage`, the share of the file that it could
/// answer, and `left_out`, the rows that have no part in the figure. Where they apply, `overlap`
/// counts the rows that the model was built from, and `candidates` what an answer is ranked among.
namespace blendspace::evaluate {

/// Rows of word, word, rating: `spearman`, on the pairs that are covered, of the scores that
/// `similar` gives under `ranking`.
Figures similarity(query::Session& session, const std::string& path,
                   const std::string& ranking = "");

/// Rows of start, relation, end, rating: `agreement`, on the assertions that are covered.
Figures ratings(query::Session& session, const std::string& path, query::Basis basis);

/// Rows of start, relation, end, 1 or 0: `accuracy`, with the threshold that is best on `dev`.
/// An assertion that the model cannot score counts as wrong. A learned model needs no `dev`, since
/// it can cut at a confidence of one half, and also gets `calibration_error`.
Figures labelled(query::Session& session, const std::string& path, const std::string& dev,
                 query::Basis basis);

/// Rows of a word and its translation. Each left-hand word is a query, the candidates are the
/// file's right-hand words, and its best right translation counts.
Figures translations(query::Session& session, const std::string& path);

}  // namespace blendspace::evaluate
