#pragma once

#include <optional>
#include <vector>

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
};

/// The first `count` axes or topics, with `top` items at each end. Reads the factors once, in
/// slabs.
std::vector<AxisItems> axes(const Session& session, Index count, Index top);

}  // namespace blendspace::query
