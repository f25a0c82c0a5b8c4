#pragma once

#include "commands/columns.hpp"
#include "commands/request.hpp"

namespace blendspace::commands {

struct FoundDocument : Excerpt {
  double score = 0;
};

/// Where the model keeps text, each gets its title and a snippet around the words of `wanted`.
std::vector<FoundDocument> with_excerpts(const Model& model, const std::vector<Match>& found,
                                         const std::string& wanted);

Columns<FoundDocument> document_columns(const Request& request);

}  // namespace blendspace::commands
