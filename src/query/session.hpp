#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "query/answer_set.hpp"
#include "query/given/given.hpp"
#include "query/ids.hpp"
#include "query/predict/open_predictor.hpp"
#include "query/space/neighbourhoods.hpp"
#include "query/text/categories.hpp"
#include "query/text/corpus.hpp"
#include "query/text/fold_in.hpp"

namespace blendspace::query {

/// An open model and all that its questions share. It is immutable, so any number of threads may
/// ask it at once. Each part reads what it needs when it is first asked.
struct OpenModel {
  explicit OpenModel(const std::string& path) : model(path) {}

  const model::StoredModel model;
  const Space space{model};
  const Lexicon lexicon{model};
  const SourceIds ids{model};
  const graph::Statements statements{model};
  const graph::OpenGraph graph{model, statements};
  const graph::Features features{model};
  const graph::Links links{model};
  const Neighbourhoods neighbourhoods{model, graph};
  const OpenPredictor predictor{space, graph, features, links};
  const Corpus corpus{space, lexicon};
  const KeptText kept_text{model};
  const Categories categories{model};
  const Placer placer{lexicon, features, corpus, space};
};

/// One thread's use of an open model, for a question or a job. It is cheap to make.
struct Session {
  explicit Session(std::shared_ptr<const OpenModel> shared,
                   std::shared_ptr<const Given> what_is_given = nullptr)
      : opened(std::move(shared)), given(std::move(what_is_given)) {
    model.file.require_unchanged();
  }
  explicit Session(const std::string& path) : Session(std::make_shared<const OpenModel>(path)) {}

  /// These are as the lexicon's and the model's, but know the concepts that are given too.
  /// `require` adds to this session's warnings.
  Item require(std::string_view text, model::Kind preferred = model::Kind::concept_label) {
    const Item item = given ? given->find(text) : no_item;
    return item != no_item ? item : lexicon.require(text, warnings, preferred);
  }
  Item find(std::string_view text) const {
    const Item item = given ? given->find(text) : no_item;
    return item != no_item ? item : lexicon.find(text);
  }
  bool is_new(Item item) const { return given && given->is_new(item); }
  std::string label(Item item) const {
    return is_new(item) ? given->label(item) : model.label(item);
  }
  int source_of(Item item) const {
    return is_new(item) ? given->source_of(item) : model.own_source(item);
  }
  /// With what is given.
  const graph::Graph& known_graph() const { return given ? given->graph : *graph; }
  bool may_answer(Item item) const { return !among || among->has(item); }
  /// As the predictor's, but held to `among`.
  predict::Question question(Item named, Slot slot, int source, Index top) const {
    const predict::Question open = predictor.question(named, slot, source, top);
    return among ? open.held_to(among->members()) : open;
  }

  std::shared_ptr<const OpenModel> opened;
  /// Null unless the questions have brought something.
  std::shared_ptr<const Given> given;
  /// Null unless the answers are held to a set.
  std::shared_ptr<const AnswerSet> among;
  Warnings warnings;

  const model::StoredModel& model = opened->model;
  const Space& space = opened->space;
  const Lexicon& lexicon = opened->lexicon;
  const SourceIds& ids = opened->ids;
  const graph::Statements& statements = opened->statements;
  const graph::OpenGraph& graph = opened->graph;
  const graph::Features& features = opened->features;
  const graph::Links& links = opened->links;
  const Neighbourhoods& neighbourhoods = opened->neighbourhoods;
  const OpenPredictor& predictor = given ? given->predictor : opened->predictor;
  const Corpus& corpus = opened->corpus;
  const KeptText& kept_text = opened->kept_text;
  const Categories& categories = opened->categories;
  const Placer& placer = opened->placer;
};

}  // namespace blendspace::query
