#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "evaluate/measures.hpp"
#include "query/text/search.hpp"

/// Measures of a model with documents.
namespace blendspace::evaluate {

/// Document completion: each document's tokens, in the order of the model's rows, go in turn to a
/// half that gives its topic proportions and a half that is predicted.
struct Completion {
  /// Returns how many of its tokens were predicted.
  double add(const query::Session& session, const query::Bag& document);
  double perplexity() const { return std::exp(-logarithms / predicted); }

  double logarithms = 0;
  double predicted = 0;
};

/// `perplexity`, by that.
Figures perplexity(query::Session& session, const recipe::Reading& documents);

/// `top1` and `top5`: whether any of a document's labels is among the first one or five categories
/// of its level. Labels are taken up to `level`, and by default as they stand. `first_label` is for
/// data whose first label is the main one, and judges by that alone. `micro_f1` and `macro_f1`
/// judge the labels that documents get, and `unassigned` is the share that get none.
Figures classification(query::Session& session, const recipe::Reading& documents,
                       std::optional<Index> level, bool first_label);

/// Rows of an id and a text, delimited or as JSON lines.
/// @throws InputError if an id is repeated.
std::vector<std::pair<std::string, std::string>> read_queries(const std::string& path);

/// `map` and `precision10` over the queries that `qrels`, in TREC's or BEIR's layout, has relevant
/// documents for. Documents that tie count as in a random order.
Figures retrieval(query::Session& session, const std::string& queries_path,
                  const std::string& qrels, query::SearchOptions options);

}  // namespace blendspace::evaluate
