#include "report/report.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>
#include <set>
#include <string_view>
#include <vector>

#include "core/output_file.hpp"
#include "core/strings.hpp"
#include "model/schema.hpp"
#include "report/parts.hpp"

namespace blendspace::report {
namespace {

constexpr Index listed_categories = 40;

void write_page(const Json& data, const std::string& path) {
  std::string page =
#include "page.inc"
      ;
  // Without a `<`, no label can end the script element that holds the data.
  std::string text;
  for (const char c : data.dump(-1, ' ', false, Json::error_handler_t::replace))
    text += c == '<' ? "\\u003c" : std::string(1, c);
  constexpr std::string_view place = "/* data */";
  write_whole_file(path, page.replace(page.find(place), place.size(), text));
}

/// A document counts once for each category that it is labelled with, or that lies above one.
Json largest_categories(const query::Session& session) {
  const model::CategoryTree& tree = session.categories.tree();
  const model::Strings labels(session.model.file,
                              model::schema::Pairs(model::schema::training_categories).labels);
  std::vector<Index> counts(tree.size(), 0);
  for (Index d = 0; d < labels.size(); ++d) {
    std::set<Index> reached;
    for (const std::string& label : split(labels[d], '\t')) {
      if (const Index found = tree.find(label); found >= 0)
        std::ranges::copy(tree.lineage(found), std::inserter(reached, reached.end()));
    }
    for (const Index c : reached) ++counts[c];
  }
  Best best(listed_categories);
  for (Index c = 0; c < std::ssize(counts); ++c) {
    if (counts[c] > 0) best.offer(c, static_cast<double>(counts[c]));
  }
  Json rows = Json::array();
  for (const Scored& each : best.take()) {
    const Index c = each.item;
    rows.push_back({tree.ids[c], tree.names[c], tree.levels[c], counts[c]});
  }
  return rows;
}

}  // namespace

std::string shortened(const std::string& text) {
  constexpr std::size_t longest = 120;
  return text.size() > longest ? text.substr(0, longest) + "…" : text;
}

void write_model_page(const query::Session& session, const std::string& path) {
  const model::StoredModel& model = session.model;
  Json about = Json::parse(model::to_json(model.description));
  for (Json& source : about["sources"]) {
    for (const char* files : {"shards", "removals"}) source["account"].erase(files);
    source.erase("analysis");
  }
  Json data{{"title", std::filesystem::path(model.file.path()).filename().string()},
            {"method", model.file.attribute("method")},
            {"about", about},
            {"values", model.values},
            {"map", concept_map(session)}};
  if (model.has_topics()) {
    data["topics"] = topic_browser(session);
  } else {
    data["axes"] = axis_ends(session);
  }
  if (session.predictor.is_learned()) data["learned"] = what_was_learned(session);
  for (const std::string stored : {model::schema::residuals, model::schema::convergence,
                                   model::schema::explained_variance_ratio, model::schema::shares,
                                   model::schema::losses, model::schema::union_spectrum}) {
    if (model.file.has(stored))
      data[stored.substr(stored.rfind('/') + 1)] = model.file.whole<double>(stored);
  }
  if (session.categories.exist()) data["categories"] = largest_categories(session);
  write_page(data, path);
}

std::string explorer_page() {
  return
#include "explorer.inc"
      ;
}

Json to_json(const Sweep& sweep) {
  Json points = Json::array();
  for (const SweepPoint& point : sweep.points)
    points.push_back({{"weight", point.weight},
                      {"singular_values", point.singular_values},
                      {"shares", point.shares},
                      {"closed_form", point.closed_form}});
  return Json{{"varied", sweep.varied},
              {"parts", sweep.parts},
              {"rest_value", sweep.rest_value},
              {"varied_value", sweep.varied_value},
              {"left_cosine", sweep.left_cosine},
              {"right_cosine", sweep.right_cosine},
              {"points", points}};
}

void write_sweep_page(const Sweep& sweep, const std::string& path) {
  write_page({{"title", "Veering as " + sweep.varied + " varies"}, {"sweep", to_json(sweep)}},
             path);
}

}  // namespace blendspace::report
