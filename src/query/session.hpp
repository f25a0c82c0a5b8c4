#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>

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
  explicit Session(std::shared_ptr<const OpenModel> shared) : opened(std::move(shared)) {
    model.file.require_unchanged();
  }
  explicit Session(const std::string& path) : Session(std::make_shared<const OpenModel>(path)) {}

  /// As `Lexicon::require`, with this session's warnings.
  Item require(std::string_view text, model::Kind preferred = model::Kind::concept_label) {
    return lexicon.require(text, warnings, preferred);
  }

  std::shared_ptr<const OpenModel> opened;
  Warnings warnings;

  const model::StoredModel& model = opened->model;
  const Space& space = opened->space;
  const Lexicon& lexicon = opened->lexicon;
  const graph::Statements& statements = opened->statements;
  const graph::OpenGraph& graph = opened->graph;
  const graph::Features& features = opened->features;
  const graph::Links& links = opened->links;
  const Neighbourhoods& neighbourhoods = opened->neighbourhoods;
  const OpenPredictor& predictor = opened->predictor;
  const Corpus& corpus = opened->corpus;
  const KeptText& kept_text = opened->kept_text;
  const Categories& categories = opened->categories;
  const Placer& placer = opened->placer;
};

}  // namespace blendspace::query
