#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

#include "input/relation_rules.hpp"
#include "text/labels.hpp"

namespace blendspace::ingest {

/// Local. Whether one of the names, written as --relations takes them, stands for a relation in its
/// final spelling. Folding has taken the front off an IRI, so the name may have more than that.
inline bool is_named_among(std::span<const std::string> names, std::string_view relation) {
  const recipe::Reading as_written;
  const input::RelationRules rules(as_written);
  return std::ranges::any_of(names, [&](const std::string& name) {
    return rules.stands_for(name, relation) || text::short_relation(name) == relation;
  });
}

}  // namespace blendspace::ingest
