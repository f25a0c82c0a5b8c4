#pragma once

#include <map>
#include <span>
#include <string_view>

#include "recipe/reading.hpp"

namespace blendspace::input {

/// What becomes of the assertions that have one relation.
struct RelationRule {
  /// A `literal_form` is the text of a SKOS-XL label node. An `address` is an assertion that ends
  /// in a web address, which is left out as an `unwanted_address` unless it is asked for.
  enum class Use {
    assertion,
    address,
    name,
    literal_form,
    description,
    unwanted_address,
    none
  } use = Use::assertion;
  /// An IRI is still whole here; `resolve_relations` shortens it.
  std::string relation;
  bool inverted = false;
  double factor = 1;

  bool asserts() const { return use == Use::assertion || use == Use::address; }
};

/// The options --relation-map, --relations, --exclude-relations, --denials, --names PREDICATE and
/// --descriptions PREDICATE.
class RelationRules {
 public:
  /// @throws InputError if the relation map cannot be read.
  explicit RelationRules(const recipe::Reading& reading);

  RelationRule rule_for(std::string_view written) const;

  /// Whether a name in an option stands for a relation, as it is written or as it is mapped.
  bool stands_for(std::string_view name, std::string_view written) const;

 private:
  const recipe::Reading& reading_;
  std::map<std::string, RelationRule, std::less<>> mapped_;
};

/// Whether one of the names, written as --relations takes them, stands for a relation in its
/// final spelling. Folding has taken the front off an IRI, so the name may have more than that.
bool is_named_among(std::span<const std::string> names, std::string_view relation);

}  // namespace blendspace::input
