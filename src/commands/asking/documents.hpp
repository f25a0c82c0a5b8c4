#pragma once

#include <string>
#include <vector>

#include "blendspace/blendspace.hpp"
#include "cli/output.hpp"

namespace blendspace::cli {

/// As `[{id score}]`. Where the model keeps text, each also has its `title` and a `snippet` around
/// the words of `wanted`, and in JSON the words that `matched`.
Json listed_documents(const Model& model, const Arguments& arguments,
                      const std::vector<Match>& documents, const std::string& wanted);

}  // namespace blendspace::cli
