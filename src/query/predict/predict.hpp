#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "blendspace/questions.hpp"
#include "query/session.hpp"

namespace blendspace::query {

/// Three slots as the user wrote them. `_`, `?` or nothing leaves one open, unless it is a label.
using Pattern = std::array<std::string, 3>;

/// An assertion or a cell that has been scored.
struct Predicted {
  Item start;
  /// -1 for a cell of a plain matrix.
  int relation;
  Item end;
  double score;
  model::Finding finding = model::Finding::unknown;
  /// The side that the question left open, if it left one.
  std::optional<model::Side> open = {};
  /// Of a learned model.
  std::optional<double> confidence = {};

  Triple triple() const {
    return {static_cast<Concept>(start), static_cast<Relation>(relation),
            static_cast<Concept>(end)};
  }
};

struct PredictOptions {
  bool only_new = false;
  /// The source that open slots are filled from.
  std::string source;
  Index top = 10;
  Basis basis = Basis::all;
};

std::vector<Predicted> predict(Session& session, const Pattern& pattern,
                               const PredictOptions& options);

/// The concepts that fit a weighted set of features: U Σ Vᵀ f.
std::vector<Scored> fitting_concepts(Session& session,
                                     std::span<const std::pair<Pattern, double>> features,
                                     const PredictOptions& options);

/// The evidence in words. The contributions add up to the prediction's score.
std::vector<Reason> reasons_for(const Session& session, const Predicted& prediction, Basis basis);
inline std::vector<Reason> reasons_for(const Session& session, Triple triple, double score,
                                       Basis basis) {
  return reasons_for(session, {triple.start, static_cast<int>(triple.relation), triple.end, score},
                     basis);
}
/// An assertion, a denial or a derived link in words, with its sources.
Ground ground_of(const Session& session, const Triple& triple);

/// The `count` most confident path rules, and as many with constants.
std::vector<LearnedRule> best_rules(const Session& session, Index count);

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
