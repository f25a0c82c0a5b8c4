#include "predict/extended.hpp"

#include <algorithm>

namespace blendspace::predict {
namespace {

/// The factors of a model that has not learned. They say nothing of a new concept, for which the
/// graph speaks alone.
class StoredFactors final : public Factors {
 public:
  StoredFactors(const Factors& stored, const graph::Graph& graph)
      : stored_(stored), graph_(graph) {}

  bool knows(Index item) const override {
    return is_new(item) ? graph_.degree(static_cast<Concept>(item)) > 0 : stored_.knows(item);
  }
  std::vector<std::vector<Scored>> best(std::span<const Question> questions) const override {
    std::vector<std::vector<Scored>> lists;
    for (const Question& question : questions)
      lists.push_back(is_new(question.named) ? std::vector<Scored>()
                                             : stored_.best({&question, 1}).front());
    return lists;
  }
  std::vector<float> scores(Concept named, Slot slot,
                            std::span<const Concept> answers) const override {
    std::vector<float> found(answers.size(), 0.0F);
    if (is_new(named)) return found;
    std::vector<Concept> stored(answers.begin(), answers.end());
    std::erase_if(stored, [&](Concept answer) { return is_new(answer); });
    const std::vector<float> of_stored = stored_.scores(named, slot, stored);
    for (std::size_t a = 0, next = 0; a < answers.size(); ++a)
      found[a] = is_new(answers[a]) ? 0 : of_stored[next++];
    return found;
  }
  float cosine(Concept one, Concept other) const override {
    return is_new(one) || is_new(other) ? 0 : stored_.cosine(one, other);
  }

 private:
  bool is_new(Index item) const { return item >= graph_.stored_concepts(); }

  const Factors& stored_;
  const graph::Graph& graph_;
};

}  // namespace

ExtendedPredictor::ExtendedPredictor(const Predictor& stored, const model::Datasets& datasets,
                                     const graph::Graph& extended, const Additions& additions,
                                     const std::map<Concept, std::vector<float>>& placed) {
  const Knowledge& known = stored.known;
  const model::StoredModel& model = known.model;
  if (known.is_learned()) {
    rules_.emplace(datasets, &extended);
    embeddings_.emplace(known.embeddings->folded_in(extended, model.recipe.learning.penalty));
  } else {
    rules_.emplace(extended, known.features);
    factors_ = std::make_unique<StoredFactors>(known.factors, extended);
  }
  if (known.axes != nullptr) axes_.emplace(model.file, placed);
  if (known.details.texts != nullptr)
    texts_.emplace(model.file, extended.concepts(), additions.terms);
  const Embeddings* embeddings = embeddings_ ? &*embeddings_ : nullptr;
  predictor_.emplace(
      Knowledge{model,
                known.features,
                known.links,
                extended,
                rules_.value(),
                factors_ ? *factors_ : static_cast<const Factors&>(embeddings_.value()),
                embeddings,
                axes_ ? &*axes_ : nullptr,
                {texts_ ? &*texts_ : nullptr, known.details.attributes},
                additions.new_sources},
      stored.rankers);
}

}  // namespace blendspace::predict
