#include <algorithm>
#include <cmath>

#include "api/asking/state.hpp"
#include "commands/question.hpp"
#include "core/printable.hpp"

namespace blendspace::commands {
namespace {

/// Long lists are for --json.
Value brief(Value value) {
  if (value.is_number()) return value;
  constexpr std::size_t shown = 6;
  if (value.is_array() && value.size() > shown) {
    value.erase(value.begin() + shown - 1, value.end() - 1);
    value.insert(value.end() - 1, "...");
  }
  return plain(value);
}

std::vector<Value> info_table(const Value& info) {
  std::vector<Value> rows;
  const auto add = [&](const std::string& key, const Value& value) {
    rows.push_back({{"key", key}, {"value", value}});
  };
  for (const auto& member : info.items()) {
    const Value& value = member.value();
    if (value.is_primitive() ? !value.is_null()
                             : value.is_array() && !value.empty() && value.front().is_number())
      add(member.key(), brief(value));
  }
  for (const Value& source : info["sources"]) {
    for (const auto& member : source.items()) {
      if (member.key() != "name")
        add(plain(source["name"]) + "." + member.key(), brief(member.value()));
    }
  }
  for (const Value& phase : info["phases"])
    add(plain(phase["name"]), fmt::format("{:.2f} s, {}", phase["seconds"].get<double>(),
                                          in_bytes(phase["peak_memory"].get<double>())));
  for (const Value& note : info["notes"]) add("note", note);
  return rows;
}

void list_rules(const Request& request, Reply& reply) {
  const Columns<LearnedRule> columns{
      {"kind", [](const LearnedRule& rule) { return rule.has_constants ? "constant" : "path"; }},
      {"confidence", &LearnedRule::confidence},
      {"right", [](const LearnedRule& rule) { return std::llround(rule.right); }},
      {"reached", [](const LearnedRule& rule) { return std::llround(rule.reached); }},
      {"rule", &LearnedRule::text},
      {"sampled", &LearnedRule::is_sampled, !request.has_header()}};
  const Answer<LearnedRule> rules = request.model().ask(RulesQuestion{request.top()});
  log::note(
      "a confidence counts five more failures than were seen, so that a rare rule is not trusted" +
      std::string(std::ranges::any_of(rules.results, &LearnedRule::is_sampled)
                      ? "; the counts of common rules are estimated from a sample"
                      : ""));
  reply.headings = headings_of(columns);
  reply.add(results_of(rules, columns));
}

void run_info(const Request& request, Reply& reply) {
  const Model& model = request.model();
  if (request.has("verify")) {
    model.verify();
    log::note(request.model_path + " is whole");
  }
  if (request.has("rules")) return list_rules(request, reply);
  if (request.has("recipe")) {
    reply.text = with_wide_controls_escaped(model.recipe());
    return;
  }
  reply.record = info_of(model);
  if (!request.is_for_data()) reply.set_table(info_table(reply.record));
}

}  // namespace

Command info_command() {
  return {
      .name = "info",
      .usage = "MODEL",
      .summary = "Show what a model holds and how it was made.",
      .examples = {"blendspace info model.h5 --json"},
      .arguments = {arg::local(arg::flag(
                        "recipe", "print the recipe that made it, with every default resolved")),
                    arg::local(
                        arg::flag("verify", "first read the whole file against its checksums")),
                    arg::flag("rules", "list a learned model's most confident rules, in words"),
                    arg::integer("top", "how many rules of each kind", RulesQuestion().top)},
      .is_served = true,
      .run = run_info};
}

}  // namespace blendspace::commands
