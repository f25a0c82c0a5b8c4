#include "report/report.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/output_file.hpp"
#include "model/schema.hpp"
#include "query/space/axes.hpp"

namespace blendspace::report {
namespace {

using Json = nlohmann::json;
using query::Item;
constexpr Index listed_axes = 50;
constexpr Index mapped_concepts = 2000;
constexpr std::size_t mapped_axes = 12;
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

std::string short_label(const model::Model& model, Item item) {
  constexpr std::size_t longest = 120;
  const std::string label = model::readable(model.label(item));
  return label.size() > longest ? label.substr(0, longest) + "…" : label;
}

Json axis_ends(const query::Session& session) {
  const auto labels = [&](const std::vector<Scored>& found) {
    Json list = Json::array();
    for (const Scored& each : found) list.push_back(short_label(session.model, each.item));
    return list;
  };
  Json all = Json::array();
  for (const query::AxisItems& ends : query::axes(session, listed_axes, 8)) {
    all.push_back({{"high", labels(ends.high)},
                   {"low", labels(ends.low)},
                   {"documents", labels(ends.documents)},
                   {"coherence", ends.coherence ? Json(*ends.coherence) : Json()}});
  }
  return all;
}

/// The represented concepts with the most cells, or for want of cells the longest vectors.
query::HeldTable prominent_concepts(const query::Session& session) {
  const model::Model& model = session.model;
  std::vector<float> cells(model.description.rows, 0);
  for (std::size_t s = 0; s < model.description.sources.size() && model.has_cells; ++s) {
    for (Index i = 0; i < model.blocks[s].rows.size(); ++i) ++cells.at(model.blocks[s].rows[i]);
  }
  Best best(mapped_concepts);
  query::Space::Reader reader(session.space);
  for (const Item item : session.space.table(model::Kind::concept_label).items()) {
    const double length = query::norm(reader.vector(item));
    if (length > 0) best.offer(item, length + (model.is_row(item) ? cells[item] : 0));
  }
  query::HeldTable table(model.rank());
  for (const Scored& each : best.take()) table.add(each.item, session.space.vector(each.item));
  return table;
}

Json concept_map(const query::Session& session) {
  const query::HeldTable table = prominent_concepts(session);
  Json points = Json::array();
  for (std::size_t i = 0; i < table.size(); ++i) {
    const query::Vector direction(table.unit(i).begin(), table.unit(i).end());
    const query::Vector cosines = table.products(direction);
    Best best(6);
    for (std::size_t j = 0; j < table.size(); ++j) {
      if (j != i) best.offer(static_cast<Item>(j), cosines[j]);
    }
    std::vector<Index> near;
    for (const Scored& each : best.take()) near.push_back(each.item);
    std::vector<long> thousandths;
    for (std::size_t l = 0; l < std::min(mapped_axes, direction.size()); ++l)
      thousandths.push_back(std::lround(1000 * direction[l]));
    points.push_back({{"label", short_label(session.model, table.items()[i])},
                      {"at", thousandths},
                      {"near", near}});
  }
  return points;
}

Json heaviest_categories(const query::Categories& categories, Index documents) {
  const model::CategoryTree& tree = categories.tree();
  query::Vector weights(tree.size(), 0.0F);
  const Index stride = documents / 5000 + 1;
  for (Index d = 0; d < documents; d += stride)
    query::add_scaled(static_cast<double>(stride), categories.of_document(d), weights);
  Best best(listed_categories);
  for (Index c = 0; c < std::ssize(weights); ++c) best.offer(c, weights[c]);
  Json rows = Json::array();
  for (const auto& [c, weight] : best.take())
    rows.push_back({tree.ids[c], tree.names[c], tree.levels[c], weight});
  return rows;
}

}  // namespace

void write_model_page(const query::Session& session, const std::string& path) {
  const model::Model& model = session.model;
  Json about = Json::parse(model::to_json(model.description));
  for (Json& source : about["sources"]) {
    source["account"].erase("shards");
    source.erase("analysis");
  }
  Json data{{"title", std::filesystem::path(model.file.path()).filename().string()},
            {"method", model.file.attribute("method")},
            {"topics", model.has_topics()},
            {"about", about},
            {"values", model.values},
            {"axes", axis_ends(session)},
            {"map", concept_map(session)}};
  for (const std::string stored : {model::schema::residuals, model::schema::convergence,
                                   model::schema::explained_variance_ratio, model::schema::shares,
                                   model::schema::losses, model::schema::union_spectrum}) {
    if (model.file.has(stored))
      data[stored.substr(stored.rfind('/') + 1)] = model.file.whole<double>(stored);
  }
  if (session.categories.exist())
    data["categories"] =
        heaviest_categories(session.categories, model.file.rows(model::schema::document_weights));
  write_page(data, path);
}

std::string explorer_page() {
  return
#include "explorer.inc"
      ;
}

std::string to_json(const Sweep& sweep) {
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
              {"points", points}}
      .dump();
}

void write_sweep_page(const Sweep& sweep, const std::string& path) {
  write_page(
      {{"title", "Veering as " + sweep.varied + " varies"}, {"sweep", Json::parse(to_json(sweep))}},
      path);
}

}  // namespace blendspace::report
