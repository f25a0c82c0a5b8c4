#pragma once

#include <map>

#include "recipe/reading.hpp"

namespace blendspace::ingest {

/// What becomes of the assertions that have one relation.
struct RelationRule {
  enum class Use { assertion, name, none } use = Use::assertion;
  std::string relation;
  bool inverted = false;
  double factor = 1;
};

/// The options --relation-map, --relations, --exclude-relations, --denials and --names PREDICATE.
class RelationRules {
 public:
  /// @throws InputError if the relation map cannot be read.
  explicit RelationRules(const recipe::Reading& reading);

  RelationRule rule_for(std::string_view written) const;

 private:
  const recipe::Reading& reading_;
  std::map<std::string, RelationRule, std::less<>> mapped_;
};

}  // namespace blendspace::ingest
