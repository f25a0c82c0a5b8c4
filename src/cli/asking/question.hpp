#pragma once

#include "cli/asking/output.hpp"
#include "cli/command.hpp"
#include "query/session.hpp"
#include "query/space/nearest.hpp"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace blendspace::cli {

/// A list of results, or a search that gives them. The searches of a batch are run together.
struct Answer {
  Json results = Json::array();
  std::optional<query::Search> search;
};

/// Its positional arguments are those after the model.
using Ask = std::function<Answer(query::Session&, const Arguments&)>;

/// The members of its results, which --header makes columns of.
using ColumnsOf = std::function<Columns(const model::Model&, const Arguments&)>;

/// For results that `listed` makes.
ColumnsOf scores_by(const std::string& key);

/// Completes a command that answers from a model: adds --top, --batch and --header, and prints the
/// results.
Command question(Command command, Ask ask, ColumnsOf columns_of = scores_by("label"));
inline Index top_of(const Arguments& arguments) { return arguments.integer("top", 1).value_or(10); }

/// As `[{key, score}]`.
Json listed(const model::Model& model, const std::vector<Scored>& found, const char* key = "label");

}  // namespace blendspace::cli
