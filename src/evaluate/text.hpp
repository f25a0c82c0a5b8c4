#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "evaluate/measures.hpp"
#include "query/search.hpp"

/// Measures of a model with documents.
namespace blendspace::evaluate {

/// Rows of an id and a text.
std::vector<std::pair<std::string, std::string>> read_queries(const std::string& path);

/// `map` and `precision10` over the queries that TREC's `qrels` has relevant documents for.
Figures retrieval(query::Session& session, const std::string& queries, const std::string& qrels,
                  query::SearchOptions options);

/// `perplexity` by document completion: each document's tokens, in the order of the model's rows,
/// go in turn to a half that gives its topic proportions and a half that is predicted.
Figures perplexity(const query::Session& session, const recipe::Reading& documents);

/// `top1` and `top5` for each document's first label, taken up to `level`; by default as it stands.
Figures classification(query::Session& session, const recipe::Reading& documents,
                       std::optional<Index> level);

}  // namespace blendspace::evaluate
