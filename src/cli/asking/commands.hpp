#pragma once

#include "cli/command.hpp"

#include <string>
#include <vector>

namespace blendspace::cli {

Command info_command();
Command similar_command();
Command related_command();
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

/// The flags that say how files of new rows or documents are read.
std::vector<Flag> with_reading_flags(std::vector<Flag> flags);
/// As the flags --json and --header ask.
void print_info(const std::string& path, const Arguments& arguments);

inline const Flag evidence_flag{
    "evidence", "all|factors|graph",
    "what a prediction may use; factors is the stored vectors alone (default: all)"};

}  // namespace blendspace::cli
