
#include <nlohmann/json.hpp>

#include <numeric>

#include "api/asking/state.hpp"

namespace blendspace {
namespace {

using OrderedJson = nlohmann::ordered_json;

OrderedJson sources_of(const model::StoredModel& model) {
  const auto stored = [&](const char* path) {
    return model.file.has(path) ? model.file.whole<double>(path) : std::vector<double>();
  };
  const std::vector<double> shares = stored(model::schema::shares);
  const std::vector<double> losses = stored(model::schema::losses);
  const double whole_loss = std::accumulate(losses.begin(), losses.end(), 0.0);
  OrderedJson sources = OrderedJson::array();
  for (const model::SourceSummary& source : model.description.sources) {
    const model::ReadAccount& read = source.account;
    OrderedJson row{{"name", source.name},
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

}  // namespace

OrderedJson info_of(const Model& opened) {
  const model::StoredModel& model = opened.state().opened->model;
  const model::Description& about = model.description;
  const model::File& file = model.file;
  OrderedJson info{{"method", file.attribute("method")},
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
                   {"learned", file.has(model::schema::learned::group)}};
  if (file.has(model::schema::residuals))
    info["max_residual"] = std::ranges::max(file.whole<double>(model::schema::residuals));
  for (const auto& [name, value] : about.figures) info[name] = value;
  for (const char* path :
       {model::schema::explained_variance, model::schema::explained_variance_ratio}) {
    if (file.has(path)) info[std::string(path).substr(1)] = file.whole<double>(path);
  }
  if (file.has(model::schema::losses))
    info["block_losses"] = file.whole<double>(model::schema::losses);
  info["sources"] = sources_of(model);
  const OrderedJson described = OrderedJson::parse(to_json(about));
  for (const char* key : {"blocks", "phases", "notes"}) info[key] = described[key];
  if (const auto doubt = query::doubt_about_confidence(about.figures))
    info["notes"].push_back(*doubt);
  for (const model::Phase& phase : about.phases) info["seconds"][phase.name] = phase.seconds;
  return info;
}

std::string Model::info_json() const {
  return info_of(*this).dump(-1, ' ', false, OrderedJson::error_handler_t::replace);
}

}  // namespace blendspace
