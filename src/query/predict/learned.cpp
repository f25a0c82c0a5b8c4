#include "query/predict/learned.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "model/schema.hpp"

namespace blendspace::query {

Basis basis_named(std::string_view name) {
  const auto* found = std::ranges::find(learned::basis_names, name);
  if (found == learned::basis_names.end())
    fail<UsageError>("--evidence takes all, factors or graph, not '{}'", name);
  return learned::bases.at(found - learned::basis_names.begin());
}

std::optional<std::string> doubt_about_confidence(const std::map<std::string, double>& figures) {
  if (const auto judged = figures.find("learned_judged");
      judged == figures.end() || judged->second > 0)
    return {};
  if (!figures.contains("completeness"))
    return "this model has no estimate of how complete its sources are, so a confidence is only "
           "the "
           "chance that they would assert a row; run `blendspace learn` on it for the chance of "
           "truth";
  if (figures.at("completeness_known") != 0) return {};
  return fmt::format(
      "the data cannot tell how complete the sources are, so confidences are rough: they allow for "
      "anything from {:.0f}% of what is true to all. Learn with --judged or --completeness to "
      "make them firm",
      100 * figures.at("completeness_low"));
}

Learned::Learned(const Space& space)
    : space_(space), exists_(space.model.file.has(model::schema::learned::group)) {}

const learned::Predictor& Learned::predictor() const {
  const model::Model& model = space_.model;
  if (!exists_)
    fail("{} has not learned to predict; run `blendspace learn` on it", model.file.path());
  return predictor_.get([&] {
    return learned::Predictor(model.file, static_cast<learned::Relation>(model.relations.size()));
  });
}

Basis Learned::usable(Basis asked) const {
  const model::Model& model = space_.model;
  if (asked == Basis::graph) model.require_cells("--evidence graph");
  if (asked == Basis::graph && !exists_ && model.recipe.classic)
    fail<UsageError>(
        "a classic model predicts from its factors alone; for --evidence graph, run `blendspace "
        "learn` on it");
  return exists_ && !model.has_cells ? Basis::factors : asked;
}

learned::Question Learned::question(Item named, model::Slot slot, int source, Index top) const {
  const Table* allowed =
      source == any_source ? nullptr : &space_.require_table(model::Kind::concept_label, source);
  return {static_cast<learned::Concept>(named), step_of(slot),
          [allowed](learned::Concept answer) {
            return allowed == nullptr || allowed->place_of(answer) >= 0;
          },
          std::clamp(top, learned::usual_shortlist,
                     std::max(learned::usual_shortlist, space_.model.description.rows))};
}

}  // namespace blendspace::query
