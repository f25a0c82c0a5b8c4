#include <algorithm>
#include <string>
#include <vector>

#include "cli/asking/commands.hpp"
#include "cli/output.hpp"
#include "core/log.hpp"
#include "core/printable.hpp"

namespace blendspace::cli {
namespace {

/// Long lists are for --json.
Json brief(Json value) {
  if (value.is_number()) return value;
  constexpr std::size_t shown = 6;
  if (value.is_array() && value.size() > shown) {
    value.erase(value.begin() + shown - 1, value.end() - 1);
    value.insert(value.end() - 1, "...");
  }
  return plain(value);
}

void print_rules(const Model& model, const Arguments& arguments) {
  RulesQuestion question;
  question.top = arguments.integer("top", 1).value_or(question.top);
  Json rows = Json::array();
  for (const LearnedRule& rule : model.ask(question).results)
    rows.push_back({{"kind", rule.has_constants ? "constant" : "path"},
                    {"confidence", rule.confidence},
                    {"right", std::llround(rule.right)},
                    {"reached", std::llround(rule.reached)},
                    {"rule", rule.text},
                    {"sampled", rule.is_sampled}});
  log::note(
      "a confidence counts five more failures than were seen, so that a rare rule is not trusted" +
      std::string(std::ranges::any_of(rows, [](const Json& row) { return row["sampled"] == true; })
                      ? "; the counts of common rules are estimated from a sample"
                      : ""));
  print_result(
      arguments.has("json")
          ? json_line({{"query", Json::array()}, {"results", rows}, {"warnings", Json::array()}})
          : table_for(arguments, rows, {"kind", "confidence", "right", "reached", "rule"}));
}

void run_info(const Arguments& arguments, const Ranks& /*ranks*/) {
  model_argument(arguments);
  const std::shared_ptr<const Model> opened = open_model(arguments);
  const Model& model = *opened;
  if (arguments.has("verify")) {
    model.verify();
    log::note(model_argument(arguments) + " is whole");
  }
  if (arguments.has("rules")) return print_rules(model, arguments);
  if (arguments.has("recipe")) return print_result(with_wide_controls_escaped(model.recipe()));
  print_info(model, arguments);
}

}  // namespace

void print_info(const Model& model, const Arguments& arguments) {
  const Json info = Json::parse(model.info_json());
  if (arguments.has("json")) return print_result(json_line(info));
  Json rows = Json::array();
  const auto add = [&](const std::string& key, const Json& value) {
    rows.push_back({{"key", key}, {"value", value}});
  };
  for (const auto& member : info.items()) {
    const Json& value = member.value();
    if (value.is_primitive() ? !value.is_null()
                             : value.is_array() && !value.empty() && value.front().is_number())
      add(member.key(), brief(value));
  }
  for (const Json& source : info["sources"]) {
    for (const auto& member : source.items()) {
      if (member.key() != "name")
        add(plain(source["name"]) + "." + member.key(), brief(member.value()));
    }
  }
  for (const Json& phase : info["phases"])
    add(plain(phase["name"]), fmt::format("{:.2f} s, {}", phase["seconds"].get<double>(),
                                          in_bytes(phase["peak_memory"].get<double>())));
  for (const Json& note : info["notes"]) add("note", note.get<std::string>());
  print_result(table_for(arguments, rows, {"key", "value"}));
}

Command info_command() {
  return {.name = "info",
          .usage = "MODEL",
          .summary = "Show what a model holds and how it was made.",
          .examples = {"blendspace info model.h5 --json"},
          .flags = {{"recipe", "", "print the recipe that made it, with every default resolved"},
                    {"verify", "", "first read the whole file against its checksums"},
                    {"rules", "", "list a learned model's most confident rules, in words"},
                    {"top", "N", "how many rules of each kind (default: 20)"},
                    header_flag},
          .run = run_info};
}

}  // namespace blendspace::cli
