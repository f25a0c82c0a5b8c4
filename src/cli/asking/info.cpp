#include "cli/asking/commands.hpp"
#include "cli/asking/output.hpp"
#include "cli/asking/ranks.hpp"
#include "core/log.hpp"
#include "core/printable.hpp"
#include "learned/schema.hpp"
#include "model/model.hpp"
#include "query/predict/reasons.hpp"

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

namespace blendspace::cli {
namespace {

Json sources_of(const model::Model& model) {
  const auto stored = [&](const char* path) {
    return model.file.has(path) ? model.file.whole<double>(path) : std::vector<double>();
  };
  const std::vector<double> shares = stored("/diagnostics/shares");
  const std::vector<double> losses = stored("/diagnostics/losses");
  const double whole_loss = std::accumulate(losses.begin(), losses.end(), 0.0);
  Json sources = Json::array();
  for (const model::SourceSummary& source : model.description.sources) {
    const model::ReadAccount& read = source.account;
    Json row{{"name", source.name},
             {"assertions", read.used},
             {"weight", source.weight},
             {"labels", source.labels},
             {"lines", read.lines},
             {"filtered", read.filtered},
             {"refused", read.refused},
             {"shards", read.shards.size()},
             {"shared_labels", source.shared_labels}};
    std::vector<double> of_axes(model.rank(), 0.0);
    double loss = 0;
    for (std::size_t b = 0; b < model.blocks.size(); ++b) {
      if (model.blocks[b].summary.name != source.name) continue;
      for (std::size_t l = 0; l < of_axes.size() && !shares.empty(); ++l)
        of_axes[l] += shares.at(b * model.rank() + l);
      if (!losses.empty()) loss += losses.at(b);
    }
    if (whole_loss > 0) row["loss_share"] = loss / whole_loss;
    if (!shares.empty()) row["axis_shares"] = of_axes;
    sources.push_back(row);
  }
  return sources;
}

Json info_of(const model::Model& model) {
  const model::Description& about = model.description;
  const model::File& file = model.file;
  Json info{{"method", file.attribute("method")},
            {"rank", model.rank()},
            {"rows", about.rows},
            {"columns", about.columns},
            {"nonzeros", about.nonzeros},
            {"singular_values", model.values},
            {"max_residual", nullptr},
            {"solver", about.solver},
            {"iterations", about.iterations},
            {"resumed_at", about.resumed_at},
            {"ranks", about.ranks},
            {"model_id", file.attribute("model_id")},
            {"version", file.attribute("version")},
            {"learned", file.has(learned::schema::group)}};
  if (file.has("/residuals"))
    info["max_residual"] = std::ranges::max(file.whole<double>("/residuals"));
  for (const auto& [name, value] : about.figures) info[name] = value;
  for (const std::string name : {"explained_variance", "explained_variance_ratio"}) {
    if (file.has("/" + name)) info[name] = file.whole<double>("/" + name);
  }
  if (file.has("/diagnostics/losses"))
    info["block_losses"] = file.whole<double>("/diagnostics/losses");
  info["sources"] = sources_of(model);
  const Json described = Json::parse(to_json(about));
  for (const char* key : {"blocks", "phases", "notes"}) info[key] = described[key];
  for (const model::Phase& phase : about.phases) info["seconds"][phase.name] = phase.seconds;
  return info;
}

/// Long lists are for --json.
std::string brief(Json value) {
  constexpr std::size_t shown = 6;
  if (value.is_array() && value.size() > shown) {
    value.erase(value.begin() + shown - 1, value.end() - 1);
    value.insert(value.end() - 1, "...");
  }
  return plain(value);
}

void print_rules(const std::string& path, const Arguments& arguments) {
  constexpr Index usual_count = 20;
  const query::Session session(path);
  Json rows = Json::array();
  for (const query::WordedRule& rule :
       query::best_rules(session, arguments.integer("top", 1).value_or(usual_count)))
    rows.push_back({{"kind", rule.has_constants ? "constant" : "path"},
                    {"confidence", rule.confidence},
                    {"right", std::llround(rule.right)},
                    {"reached", std::llround(rule.reached)},
                    {"rule", rule.text}});
  fmt::print(
      "{}",
      arguments.has("json")
          ? json_line({{"query", Json::array()}, {"results", rows}, {"warnings", Json::array()}})
          : table_for(arguments, rows, {"kind", "confidence", "right", "reached", "rule"}));
}

}  // namespace

void print_info(const std::string& path, const Arguments& arguments) {
  const model::Model model(path);
  const Json info = info_of(model);
  if (arguments.has("json")) return fmt::print("{}", json_line(info));
  Json rows = Json::array();
  const auto add = [&](const std::string& key, const std::string& value) {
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
  for (const model::Phase& phase : model.description.phases)
    add(phase.name, fmt::format("{:.2f} s, {}", phase.seconds,
                                in_bytes(static_cast<double>(phase.peak_memory))));
  for (const std::string& note : model.description.notes) add("note", note);
  fmt::print("{}", table_for(arguments, rows, {"key", "value"}));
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
          .run = [](const Arguments& arguments) {
            const std::string& path = model_argument(arguments);
            if (arguments.has("verify")) {
              model::File(path).verify();
              log::note(path + " is whole");
            }
            if (arguments.has("rules")) return print_rules(path, arguments);
            if (!arguments.has("recipe")) return print_info(path, arguments);
            const model::Model model(path);
            if (model.description.lacks_history)
              log::warn(
                  "release 1 updated this model and did not record what it removed, so the recipe "
                  "may bring that back");
            fmt::print("{}", with_wide_controls_escaped(model.file.text("/recipe")));
          }};
}

}  // namespace blendspace::cli
