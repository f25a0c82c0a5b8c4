#include "input/relation_rules.hpp"

#include <algorithm>

#include "core/strings.hpp"
#include "input/table.hpp"
#include "text/labels.hpp"

namespace blendspace::input {
namespace {

/// `rdfs:label`, `label` and the whole IRI all name the same relation.
bool names_relation(std::string_view name, std::string_view relation) {
  if (name.starts_with('<') && name.ends_with('>')) name = name.substr(1, name.size() - 2);
  const std::string_view brief = text::short_relation(relation);
  if (name == relation || name == brief || (name.starts_with("/r/") && name.substr(3) == relation))
    return true;
  return brief != relation && name.find('/') == std::string_view::npos &&
         name.substr(name.find(':') + 1) == brief;
}

bool is_denial(std::string_view relation) {
  return relation.size() > 3 && relation.starts_with("Not") && relation[3] >= 'A' &&
         relation[3] <= 'Z';
}

}  // namespace

RelationRules::RelationRules(const recipe::Reading& reading) : reading_(reading) {
  if (reading.relation_map.empty()) return;
  const Schema schema{{"from relation old source property"},
                      {"to new target name"},
                      {"weight factor", false},
                      {"invert inverse inverted direction", false}};
  for_each_row(reading.relation_map, schema, [&](const Table& row) {
    std::string_view target = row.field(1);
    RelationRule rule{.inverted = target.starts_with('^') || target.starts_with('~')};
    rule.relation = text::clean_label(target.substr(rule.inverted ? 1 : 0));
    if (rule.relation.empty() || rule.relation == "-") rule.use = RelationRule::Use::none;
    for (const std::size_t role : {2, 3}) {
      const std::string word = lower_ascii(row.field(role));
      if (word.starts_with("inver") || word.starts_with("revers") || word == "true" ||
          word == "yes" || (role == 3 && word == "1")) {
        rule.inverted = true;
      } else if (!word.empty() && word != "false" && word != "no" && !(role == 3 && word == "0")) {
        rule.factor *= row.number(role);
      }
    }
    if (!mapped_.emplace(text::clean_label(row.field(0)), rule).second) {
      fail<BadLine>("'{}' is mapped twice; keep one line", text::excerpt(row.field(0)));
    }
  });
}

RelationRule RelationRules::rule_for(std::string_view written) const {
  const std::string relation = text::clean_label(written);
  // The qualifier of GO's annotations.
  if (constexpr std::string_view negation = "NOT|";
      relation.starts_with(negation) && relation.size() > negation.size() &&
      reading_.denials != recipe::Denials::keep && !mapped_.contains(relation)) {
    const std::size_t rest = relation.rfind(negation) + negation.size();
    RelationRule rule = rule_for(relation.substr(rest));
    rule.factor = -rule.factor;
    if (reading_.denials == recipe::Denials::drop || !rule.asserts())
      rule.use = RelationRule::Use::none;
    return rule;
  }
  if (!reading_.names.empty() && names_relation(reading_.names, relation))
    return {.use = RelationRule::Use::name};
  if (!reading_.descriptions.empty() &&
      std::ranges::any_of(split(reading_.descriptions, ','), [&](const std::string& predicate) {
        return names_relation(trimmed(predicate), relation);
      }))
    return {.use = RelationRule::Use::description};
  const bool names_by_label =
      reading_.names.ends_with("prefLabel") || reading_.names.ends_with("altLabel");
  if (names_by_label && text::short_relation(relation) == "literalForm")
    return {.use = RelationRule::Use::literal_form};

  const bool is_conceptnet = relation.starts_with("/r/");
  const std::string brief(is_conceptnet || reading_.labels == recipe::Labels::fold
                              ? text::short_relation(relation)
                              : relation);
  RelationRule rule{.relation = is_conceptnet ? brief : relation};
  auto entry = mapped_.find(relation);
  if (entry == mapped_.end())
    entry = std::ranges::find_if(mapped_,
                                 [&](const auto& e) { return names_relation(e.first, relation); });
  using recipe::Denials;
  if (entry != mapped_.end()) {
    rule = entry->second;
  } else if (is_denial(brief) && reading_.denials == Denials::drop) {
    rule.use = RelationRule::Use::none;
  } else if (is_denial(brief) && (reading_.denials == Denials::negate ||
                                  (reading_.denials == Denials::automatic && is_conceptnet))) {
    rule.relation.erase(rule.relation.rfind(brief), std::string_view("Not").size());
    rule.factor = -1;
  }
  const auto lists = [&](const std::vector<std::string>& names) {
    return std::ranges::any_of(names, [&](const std::string& name) {
      return names_relation(name, relation) || names_relation(name, rule.relation);
    });
  };
  if ((!reading_.relations.empty() && !lists(reading_.relations)) ||
      lists(reading_.exclude_relations))
    rule.use = RelationRule::Use::none;
  if (relation == "/r/ExternalURL" && rule.use == RelationRule::Use::assertion) {
    const bool is_asked_for = entry != mapped_.end() || lists(reading_.relations);
    rule.use = is_asked_for ? RelationRule::Use::address : RelationRule::Use::unwanted_address;
  }
  return rule;
}

bool RelationRules::stands_for(std::string_view name, std::string_view written) const {
  return names_relation(name, text::clean_label(written)) ||
         names_relation(name, rule_for(written).relation);
}

bool is_named_among(std::span<const std::string> names, std::string_view relation) {
  const recipe::Reading as_written;
  const RelationRules rules(as_written);
  return std::ranges::any_of(names, [&](const std::string& name) {
    return rules.stands_for(name, relation) || text::short_relation(name) == relation;
  });
}

}  // namespace blendspace::input
