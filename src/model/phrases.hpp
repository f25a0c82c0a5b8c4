#pragma once

#include <algorithm>
#include <string>

#include "model/model.hpp"

namespace blendspace::model {

/// For each of a topic model's phrases, how many documents have it. Earlier models lack this, and
/// may have phrases that quote one document.
inline std::string phrase_documents() { return std::string(schema::phrases) + "/documents"; }

/// Whether the model's phrases may give away text that it was not asked to keep.
inline bool has_private_phrases(const Model& model) {
  const auto is_unkept = [&](const SourceSummary& source) {
    return !source.analysis.stem.empty() &&
           !model.recipe.sources[model.recipe.source_index(source.name)].reading.keep_text;
  };
  return model.file.has(schema::phrases) && !model.file.has(phrase_documents()) &&
         std::ranges::any_of(model.description.sources, is_unkept);
}

inline constexpr const char* private_phrases_left_out =
    "the phrases of this model are left out, since an earlier release chose them, and some may "
    "quote a single document; build or update the model again to have them";

}  // namespace blendspace::model
