#pragma once

#include "commands/columns.hpp"
#include "commands/request.hpp"

namespace blendspace::commands {

inline const Argument evidence_argument =
    arg::text("evidence", "all|factors|graph",
              "what a prediction may use; factors is the stored vectors alone", "all");

/// The reasons for a prediction, as --explain lists them.
Columns<Reason> evidence_columns(const Request& request);

}  // namespace blendspace::commands
