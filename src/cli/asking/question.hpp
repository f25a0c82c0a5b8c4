#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "blendspace/blendspace.hpp"
#include "cli/output.hpp"

namespace blendspace::cli {

/// A list of results as they are printed, or a question that gives them. Those of a batch are asked
/// together.
struct Reply {
  Json results = Json::array();
  std::vector<std::string> warnings;
  std::optional<std::string> error;
  std::optional<SimilarQuestion> pending;
};

/// Its positional arguments are those after the model.
using Ask = std::function<Reply(const Model&, const Arguments&)>;

/// The members of its results, which --header makes columns of.
using ColumnsOf = std::function<Columns(const Model&, const Arguments&)>;
/// For results that `listed` makes.
ColumnsOf scores_by(const std::string& key);

/// Completes a command that answers from a model: adds --top, --batch and --header, and prints the
/// results.
Command question(Command command, Ask ask, ColumnsOf columns_of = scores_by("label"));

inline Index top_of(const Arguments& arguments) { return arguments.integer("top", 1).value_or(10); }

/// As `[{key, score}]`.
Json listed(const std::vector<Match>& matches, const char* key = "label");
Reply reply_of(const Answer<Match>& answer, const char* key = "label");

}  // namespace blendspace::cli
