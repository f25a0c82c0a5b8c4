#pragma once

#include <span>
#include <string>

#include "commands/reply.hpp"

namespace blendspace::cli {

/// Aligned under their keys for a terminal, and otherwise as TSV without a header, with the fields
/// of text/fields.hpp. A member that is itself a list of objects follows on lines of its own, one
/// column in.
std::string tabulated(std::span<const commands::Value> rows, bool terminal);

/// `support.score` is headed `support_score`.
std::string header_line(const commands::Headings& columns);

/// A line for each row, or for each object in its list, with just these fields. A field that has a
/// quote is quoted as in CSV.
std::string in_columns(std::span<const commands::Value> rows, const commands::Headings& columns);

}  // namespace blendspace::cli
