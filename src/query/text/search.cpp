#include "query/text/search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/error.hpp"
#include "core/strings.hpp"
#include "recipe/option.hpp"

namespace blendspace::query {
namespace {

/// A document is in a category if that has this much of its weight.
constexpr float least_membership = 0.2F;

void scale_to_one(Vector& scores) {
  float largest = 0;
  for (const float score : scores) largest = std::max(largest, std::abs(score));
  for (float& score : scores) score = largest > 0 ? score / largest : 0;
}

std::vector<Scored> best_documents(const Session& session, Vector scores,
                                   const SearchOptions& options) {
  const VectorTable& documents = session.corpus.documents();
  if (!options.category.empty()) {
    const Vector weights =
        session.categories.weights_in(session.categories.require(options.category));
    for (std::size_t d = 0; d < scores.size(); ++d) {
      if (weights.at(d) < least_membership) scores[d] = no_score;
    }
  }
  // The documents that only trained the categoriser are not what the user has indexed.
  const recipe::Recipe& recipe = session.model.recipe;
  if (options.source.empty() && !recipe.train.empty()) {
    const std::span<const Item> training =
        session.space.table(model::Kind::document, session.lexicon.source_named(recipe.train))
            .items();
    for (const Item item : training.first(training.size() < documents.size() ? training.size() : 0))
      scores[documents.place_of(item)] = no_score;
  }
  if (!options.source.empty()) {
    const VectorTable& own =
        session.space.table(model::Kind::document, session.lexicon.source_named(options.source));
    for (std::size_t d = 0; d < scores.size(); ++d) {
      if (own.place_of(documents.items()[d]) < 0) scores[d] = no_score;
    }
  }
  return documents.best(scores, options.top);
}

Bag known_words(Session& session, std::string_view text) {
  Bag bag = session.corpus.analyse(text);
  if (bag.counts.empty()) {
    fail("the model knows no word of the query{}; try other words",
         bag.unknown.empty() ? ", which is empty or all stop words"
                             : " (" + join(bag.unknown, ", ") + ")");
  }
  if (!bag.unknown.empty())
    session.warnings.push_back("unknown words were ignored: " + join(bag.unknown, ", "));
  return bag;
}

/// How `mixed` weighs its parts.
struct Mix {
  /// The cosine's share, beside the keywords'.
  double latent = 0.5;
  Keywords keywords = Keywords::bm25;
  /// So many of the first results pull the query towards them, each by its score to a power.
  Index feedback_documents = 5;
  double feedback_power = 1;
  double feedback = 1;
};

/// The cosine deserves as much trust as the axes hold of the corpus: much where that is small and
/// narrow, and little where it is large. That share is known where all columns are documents of
/// unit length. `tests/bench/fit_text.py search` chooses the numbers.
Mix mix_for(const model::StoredModel& model) {
  constexpr double latent_factor = 2;
  constexpr double latent_power = 1.5;
  constexpr double least_latent = 0.15;
  constexpr double most_latent = 0.75;
  Mix fitted{
      .keywords = Keywords::inb2, .feedback_documents = 10, .feedback_power = 8, .feedback = 4};
  if (model.recipe.classic || model.recipe.method != recipe::Method::svd) return {};
  double whole = 0;
  for (std::size_t b = 0; b < model.blocks.size(); ++b) {
    const model::BlockSummary& block = model.blocks[b].summary;
    const recipe::Normalize scheme = model.recipe.owner_of(block.name).normalize;
    if (block.role != model::BlockRole::source ||
        model.description.sources[b].content != model::Content::documents ||
        (scheme != recipe::Normalize::logentropy && scheme != recipe::Normalize::tfidf))
      return {};
    whole += block.weight * block.weight * static_cast<double>(model.blocks[b].columns.size());
  }
  const double held =
      std::inner_product(model.values.begin(), model.values.end(), model.values.begin(), 0.0) /
      whole;
  fitted.latent =
      std::clamp(latent_factor * std::pow(held, latent_power), least_latent, most_latent);
  return fitted;
}

/// Keywords and the latent cosine together, with the query moved towards the first results.
Vector mixed_scores(const Session& session, const Mix& weights, Vector keyword, Vector direction) {
  const VectorTable& documents = session.corpus.documents();
  scale_to_one(keyword);
  const auto mix = [&] {
    Vector scores(keyword.size(), 0.0F);
    add_scaled(1 - weights.latent, keyword, scores);
    add_scaled(weights.latent, documents.products(unit(direction)), scores);
    return scores;
  };
  Vector centroid(direction.size(), 0.0F);
  for (const auto& [item, score] : documents.best(
           mix(), std::clamp<Index>(std::ssize(keyword) / 20, 1, weights.feedback_documents)))
    add_scaled(std::copysign(std::pow(std::abs(score), weights.feedback_power), score),
               unit(session.space.vector(item)), centroid);
  add_scaled(weights.feedback, unit(centroid), direction);
  return mix();
}

/// `mixed` counts categories where the user has brought an ontology for that. Mere labels do not
/// change a search.
bool ranks_by_category(const Session& session, Ranking ranking) {
  return ranking == Ranking::conceptual ||
         (ranking == Ranking::mixed && session.categories.exist() &&
          !session.model.recipe.ontology.empty());
}

}  // namespace

Ranking ranking_named(std::string_view name) {
  return static_cast<Ranking>(
      recipe::detail::parse_choice("ranking", name, "latent|keyword|conceptual|mixed"));
}

std::vector<Scored> search(Session& session, std::string_view text, const SearchOptions& options) {
  const VectorTable& documents = session.corpus.documents();
  const Ranking ranking = options.ranking == Ranking::mixed && !session.model.has_cells
                              ? Ranking::latent
                              : options.ranking;
  const bool by_category = ranks_by_category(session, ranking);
  Vector direction(session.model.rank(), 0.0F);
  const Mix mix = ranking == Ranking::mixed ? mix_for(session.model) : Mix();
  Vector keyword(documents.size(), 0.0F);
  Vector conceptual(documents.size(), 0.0F);
  for (const double sign : {1.0, -1.0}) {
    if (sign < 0 && options.against.empty()) break;
    const Bag bag = known_words(session, sign > 0 ? text : options.against);
    add_scaled(sign, session.placer.place(bag).direction(session.model), direction);
    if (ranking == Ranking::keyword || ranking == Ranking::mixed)
      add_scaled(sign, session.corpus.keyword_scores(bag, mix.keywords), keyword);
    if (by_category)
      add_scaled(sign, session.categories.match(session.categories.classify(bag).weights),
                 conceptual);
  }
  Vector scores = ranking == Ranking::keyword      ? keyword
                  : ranking == Ranking::conceptual ? conceptual
                  : ranking == Ranking::latent
                      ? documents.products(unit(direction))
                      : mixed_scores(session, mix, keyword, unit(direction));
  constexpr double category_weight = 0.25;
  if (ranking == Ranking::mixed) add_scaled(category_weight, conceptual, scores);
  const bool has_latent =
      (ranking == Ranking::latent || ranking == Ranking::mixed) && norm(direction) > 0;
  for (std::size_t d = 0; d < scores.size(); ++d) {
    if (keyword[d] == 0 && conceptual[d] == 0 && !(has_latent && documents.norms()[d] > 0))
      scores[d] = no_score;
  }
  return best_documents(session, std::move(scores), options);
}

std::vector<Scored> recommend(Session& session, std::span<const std::string> liked,
                              const SearchOptions& options) {
  if (liked.empty()) fail<UsageError>("name the ids of the documents that the reader liked");
  if (options.ranking == Ranking::keyword)
    fail<UsageError>("recommend takes --ranking latent, conceptual or mixed");
  const VectorTable& documents = session.corpus.documents();
  const bool by_category = ranks_by_category(session, options.ranking);
  Vector direction(session.model.rank(), 0.0F);
  Vector profile(by_category ? session.categories.tree().size() : 0, 0.0F);
  std::vector<Index> places;
  for (const std::string& id : liked) {
    places.push_back(documents.place_of(session.require(id, model::Kind::document)));
    if (places.back() < 0)
      fail("the model has no document '{}'; give an id that `blendspace search` prints", id);
    add_scaled(1, unit(session.space.require_vector(documents.items()[places.back()])), direction);
    if (by_category) add_scaled(1, session.categories.of_document(places.back()), profile);
  }
  const double share = !by_category ? 0 : options.ranking == Ranking::conceptual ? 1 : 0.5;
  Vector scores(documents.size(), 0.0F);
  add_scaled(1 - share, documents.products(unit(direction)), scores);
  if (by_category) add_scaled(share, session.categories.match(profile), scores);
  for (std::size_t d = 0; d < scores.size(); ++d) {
    if (documents.norms()[d] == 0) scores[d] = no_score;
  }
  for (const Index place : places) scores[place] = no_score;
  return best_documents(session, std::move(scores), options);
}

}  // namespace blendspace::query
