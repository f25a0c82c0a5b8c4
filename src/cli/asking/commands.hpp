#pragma once

#include <string>
#include <vector>

#include "blendspace/blendspace.hpp"
#include "commands/command.hpp"

namespace blendspace::cli {

Command info_command();
Command similar_command();
Command related_command();
Command known_command();
Command predict_command();
Command analogy_command();
Command axes_command();
Command search_command();
Command classify_command();
Command recommend_command();
Command infer_command();
Command evaluate_command();
Command export_command();
Command report_command();
Command serve_command();

/// As the flags --json and --header ask.
void print_info(const Model& model, const Arguments& arguments);

inline const Flag evidence_flag{
    "evidence", "all|factors|graph",
    "what a prediction may use; factors is the stored vectors alone (default: all)"};

}  // namespace blendspace::cli
