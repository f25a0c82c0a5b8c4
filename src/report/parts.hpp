#pragma once

#include <nlohmann/json.hpp>

#include <cmath>
#include <string>

#include "query/session.hpp"

/// The data behind the cards of a model's page.
namespace blendspace::report {

using Json = nlohmann::json;

/// Cut to what a page has room for.
std::string shortened(const std::string& text);
inline std::string short_label(const model::StoredModel& model, model::Item item) {
  return shortened(model::readable(model.label(item)));
}

/// A coordinate of the unit square, in the whole numbers that the page's script expects.
inline Index on_page(float coordinate) {
  constexpr float range = 10'000;
  return std::lround(range * coordinate);
}

/// `points[{label x y source cluster near}]`, the most prominent first, and `clusters[{name x y}]`.
Json concept_map(const query::Session& session);

/// `[{high low}]` for the first axes.
Json axis_ends(const query::Session& session);
/// `[{x y coherence words phrases documents}]` for the first topics.
Json topic_browser(const query::Session& session);

/// `rules`, and if the model has them `reliability` and `relations`.
Json what_was_learned(const query::Session& session);

}  // namespace blendspace::report
