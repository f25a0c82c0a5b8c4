#pragma once

#include <string>
#include <utility>
#include <vector>

#include "evaluate/measures.hpp"
#include "query/text/search.hpp"

namespace blendspace::evaluate {

/// Rows of an id and a text, delimited or as JSON lines.
/// @throws InputError if an id is repeated.
std::vector<std::pair<std::string, std::string>> read_queries(const std::string& path);

/// `map` and `precision10` over the queries that `qrels`, in TREC's or BEIR's layout, has relevant
/// documents for. Documents that tie count as in a random order.
Figures retrieval(query::Session& session, const std::string& queries_path,
                  const std::string& qrels, query::SearchOptions options);

}  // namespace blendspace::evaluate
