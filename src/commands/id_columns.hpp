#pragma once

#include <string>

#include "commands/request.hpp"

/// Beside a concept that is shown by its name, the id that its source used: `id` for a `label`, and
/// `start_id`, `end_id`, `left_id` and `right_id`.
namespace blendspace::commands {

inline const Argument ids_argument =
    arg::flag("ids", "add the sources' own ids as the last columns; JSON has them anyway");

/// The `SOURCE:` that a list has left off its left and right labels.
struct PairPrefixes {
  std::string left = {};
  std::string right = {};
};

/// Data gets the ids that there are, in its inner lists too. With `for_every_label`, a label
/// without one is its own id, so that a table's columns are filled.
void add_ids(const Model& model, Value& row, bool for_every_label,
             const PairPrefixes& prefixes = {});
ColumnNames with_id_headings(ColumnNames headings);

/// These do what the request asks for.
Results with_ids(const Request& request, Results results, const PairPrefixes& prefixes = {});
ColumnNames with_ids(const Request& request, ColumnNames headings);

}  // namespace blendspace::commands
