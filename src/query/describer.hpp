#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/model.hpp"
#include "text/description.hpp"

namespace blendspace::query {

/// Reads text about a model's concepts as its own was read. For one thread.
class ConceptDescriber {
 public:
  explicit ConceptDescriber(const model::StoredModel& model) : model_(model) {}

  std::string bag_of(std::string_view label, std::string_view text);
  /// The label is the concept's name if --names has given it, or if it does not look like an id.
  std::vector<text::ConceptTerm> terms_of(std::string_view label, bool is_named,
                                          std::span<const std::string_view> bags);

 private:
  /// That of the source which keeps the label apart, or else of the first that has descriptions.
  const text::Analyser& analyser_for(std::string_view label);

  const model::StoredModel& model_;
  std::map<int, text::Analyser> analysers_;
};

}  // namespace blendspace::query
