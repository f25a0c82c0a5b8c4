#include "query/predict/open_predictor.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "model/schema.hpp"
#include "query/given/given.hpp"

namespace blendspace::query {

Basis basis_named(std::string_view name) {
  const auto* found = std::ranges::find(predict::basis_names, name);
  if (found == predict::basis_names.end())
    fail<UsageError>("--evidence takes all, factors or graph, not '{}'", name);
  return predict::bases.at(found - predict::basis_names.begin());
}

std::optional<std::string> doubt_about_confidence(const std::map<std::string, double>& figures) {
  if (const auto judged = figures.find("learned_judged");
      judged == figures.end() || judged->second > 0)
    return {};
  constexpr double enough_verdicts = 30;
  if (const auto verdicts = figures.find("learned_verdicts");
      verdicts != figures.end() && verdicts->second >= enough_verdicts)
    return {};
  if (!figures.contains("completeness"))
    return "this model has no estimate of how complete its sources are, so a confidence is only "
           "the chance that they would assert a row; run `blendspace learn` on it for the chance "
           "of "
           "truth";
  if (figures.at("completeness_known") != 0) return {};
  return fmt::format(
      "the data cannot tell how complete the sources are, so confidences are rough: they allow for "
      "anything from {:.0f}% of what is true to all. Learn with --judged or --completeness to "
      "make them firm",
      100 * figures.at("completeness_low"));
}

OpenPredictor::OpenPredictor(const Space& space, const graph::OpenGraph& graph,
                             const graph::Features& features, const graph::Links& links,
                             const Given* given)
    : blend(space, features),
      space_(space),
      graph_(graph),
      features_(features),
      links_(links),
      given_(given),
      is_learned_(space.model.file.has(model::schema::learned::group)) {}

predict::Details OpenPredictor::details() const {
  const model::File& file = space_.model.file;
  predict::Details found;
  if (file.has(model::schema::learned::terms))
    found.texts = &texts_.get([&] { return predict::Texts(file, &file); });
  if (file.has(model::schema::learned::attribute_names))
    found.attributes = &attributes_.get([&] { return predict::Attributes(file, &file); });
  return found;
}

const predict::Predictor& OpenPredictor::operator*() const {
  if (given_ != nullptr) return given_->extended_predictor();
  return predictor_.get([&] {
    const model::StoredModel& model = space_.model;
    if (!is_learned_) model.require_cells("a prediction");
    const predict::Rules& rules = rules_.get([&] {
      return is_learned_ && model.has_cells ? predict::Rules(graph_.datasets())
                                            : predict::Rules(*graph_, features_);
    });
    if (!is_learned_)
      return predict::Predictor({model, features_, links_, *graph_, rules, blend, nullptr},
                                predict::Rankers::fixed());
    const predict::Embeddings& embeddings =
        embeddings_.get([&] { return predict::Embeddings(model.file); });
    predict::Rankers rankers = predict::Rankers::load(model.file);
    const predict::Ranker& full = rankers.full_ranker;
    if (model.has_cells && (graph_->concepts() != embeddings.concepts() ||
                            full.weights.size() != full.layout().bias_of(graph_->codes.stated)))
      model.file.fail_damaged(model::schema::learned::group);
    const predict::BlendAxes* axes = nullptr;
    if (model.has_cells && full.reads(predict::evidence_kind("blend")))
      axes = &axes_.get([&] { return predict::BlendAxes(model.file); });
    return predict::Predictor(
        {model, features_, links_, *graph_, rules, embeddings, &embeddings, axes, details()},
        std::move(rankers));
  });
}

const predict::Predictor& OpenPredictor::learned() const {
  if (!is_learned_)
    fail("{} has not learned to predict; run `blendspace learn` on it", space_.model.file.path());
  return **this;
}

Basis OpenPredictor::usable(Basis asked) const {
  const model::StoredModel& model = space_.model;
  const bool is_classic = !is_learned_ && model.recipe.classic;
  if (asked == Basis::graph) model.require_cells("--evidence graph");
  if (asked == Basis::graph && is_classic)
    fail<UsageError>(
        "a classic model predicts from its factors alone; for --evidence graph, run `blendspace "
        "learn` on it");
  return is_classic || !model.has_cells ? Basis::factors : asked;
}

predict::Question OpenPredictor::question(Item named, Slot slot, int source, Index top) const {
  if (source != any_source) space_.require_first(model::Kind::concept_label, source);

  const model::Description& shape = space_.model.description;
  return {static_cast<Concept>(named), slot,
          [this, source,
           is_apart = given_ != nullptr && given_->is_new(named) &&
                      given_->stands_apart(slot)](Concept answer) {
            if (given_ != nullptr && given_->is_new(answer))
              return source == any_source || given_->source_of(answer) == source;
            return !is_apart && (source == any_source ||
                                 (space_.model.kind(answer) == model::Kind::concept_label &&
                                  space_.is_in(answer, source)));
          },
          std::max(predict::usual_shortlist, std::min(top, shape.rows + shape.columns)), source};
}

}  // namespace blendspace::query
