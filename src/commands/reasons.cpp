#include "commands/question.hpp"
#include "core/strings.hpp"

namespace blendspace::commands {
namespace {

Column<Reason> grounds_column(const char* name, bool is_asserted, bool shown) {
  const auto chosen = [is_asserted](const Reason& reason) {
    std::vector<Ground> grounds = reason.grounds;
    std::erase_if(grounds, [&](const Ground& each) { return each.is_asserted != is_asserted; });
    return grounds;
  };
  return {name, chosen, triple_and<Ground>({{"sources", &Ground::sources}}), shown};
}

Value rule_of(const Reason& reason) {
  if (!reason.rule) return {};
  return {{"text", reason.rule->text}, {"confidence", reason.rule->confidence}};
}

}  // namespace

std::string in_words(const Reason& reason) {
  std::vector<std::string> grounds;
  grounds.reserve(reason.grounds.size());
  for (const auto& [start, relation, end, is_asserted, sources, score] : reason.grounds)
    grounds.push_back(fmt::format("{} {} {}", start, relation, end) +
                      (sources.empty() ? "" : " [" + join(sources, ", ") + "]"));
  if (reason.rule)
    grounds.push_back(fmt::format("rule: {} (right {}{:.0f} times in {:.0f})", reason.rule->text,
                                  reason.rule->is_sampled ? "about " : "", reason.rule->right,
                                  reason.rule->reached));
  return join(grounds, "; ");
}

Columns<Reason> evidence_columns(const Request& request) {
  const bool is_data = request.is_for_data();
  return {{"kind", &Reason::kind},
          {"contribution", &Reason::contribution},
          {"because", in_words},
          grounds_column("assertions", true, is_data),
          Column<Reason>("rule", rule_of, is_data).unless_empty(),
          grounds_column("other_links", false, is_data).unless_empty()};
}

}  // namespace blendspace::commands
