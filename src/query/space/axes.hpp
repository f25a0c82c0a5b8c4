#pragma once

#include <optional>
#include <vector>

#include "blendspace/questions.hpp"
#include "query/session.hpp"

namespace blendspace::query {

struct AxisItems {
  double value;
  /// The concepts at either end; a topic has its top words as `high`.
  std::vector<Scored> high;
  std::vector<Scored> low;
  std::vector<Scored> documents;
  /// Of a topic's top ten words.
  std::optional<double> coherence;
  std::vector<Match> phrases;
};

/// Reads the factors once, in slabs.
std::vector<AxisItems> axes(const Session& session, const AxesQuestion& question);

}  // namespace blendspace::query
