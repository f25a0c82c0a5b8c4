#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "evaluate/measures.hpp"
#include "query/text/search.hpp"

/// Measures of a model with documents.
namespace blendspace::evaluate {

/// `perplexity` by document completion: each document's tokens, in the order of the model's rows,
/// go in turn to a half that gives its topic proportions and a half that is predicted.
Figures perplexity(query::Session& session, const recipe::Reading& documents);

/// `top1` and `top5`: whether any of a document's labels is among the first one or five categories
/// of its level. Labels are taken up to `level`, and by default as they stand. `first_label` is for
/// data whose first label is the main one, and judges by that alone.
Figures classification(query::Session& session, const recipe::Reading& documents,
                       std::optional<Index> level, bool first_label);

}  // namespace blendspace::evaluate
