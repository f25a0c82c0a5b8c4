#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "query/predict/learned.hpp"
#include "query/predict/predictor.hpp"
#include "query/space/neighbourhoods.hpp"
#include "query/text/categories.hpp"
#include "query/text/corpus.hpp"
#include "query/text/fold_in.hpp"
#include "query/text/kept_text.hpp"

namespace blendspace::query {

/// An open model and all that its questions share. It is immutable, so any number of threads may
/// ask it at once. Each part reads what it needs when it is first asked.
struct OpenModel {
  explicit OpenModel(const std::string& path) : model(path) {}

  const model::Model model;
  const Space space{model};
  const Lexicon lexicon{model};
  const Graph graph{model, lexicon};
  const Links links{model, lexicon};
  const Neighbourhoods neighbourhoods{model, graph};
  const Predictor predictor{space, graph, links};
  const Learned learned{space};
  const Corpus corpus{space, lexicon};
  const KeptText kept_text{model};
  const Categories categories{model};
  const Placer placer{lexicon, graph, corpus, space};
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

  const model::Model& model = opened->model;
  const Space& space = opened->space;
  const Lexicon& lexicon = opened->lexicon;
  const Graph& graph = opened->graph;
  const Links& links = opened->links;
  const Neighbourhoods& neighbourhoods = opened->neighbourhoods;
  const Predictor& predictor = opened->predictor;
  const Learned& learned = opened->learned;
  const Corpus& corpus = opened->corpus;
  const KeptText& kept_text = opened->kept_text;
  const Categories& categories = opened->categories;
  const Placer& placer = opened->placer;
};

}  // namespace blendspace::query
