#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/model.hpp"

namespace blendspace::query {

/// The ids that sources used for what a model shows by another name. Any thread may ask.
class SourceIds {
 public:
  explicit SourceIds(const model::StoredModel& model);

  std::optional<std::string> of(std::string_view label) const;
  /// The labels of the concepts whose ids, or the last parts of those, start so.
  std::vector<std::string> labels_with_ids_from(const std::string& start) const;

 private:
  const model::StoredModel& model_;
  bool are_stored_;
  model::Strings labels_;
  model::Strings ids_;
  model::Strings aliases_;
  model::Strings aliased_;
  /// For a model that has its ids among its aliases alone: those, by their labels.
  Lazy<std::vector<Index>> by_label_;
};

}  // namespace blendspace::query
