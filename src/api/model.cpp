#include "blendspace/blendspace.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/strings.hpp"
#include "query/predict/predict.hpp"
#include "query/space/concepts.hpp"
#include "query/text/search.hpp"

#include <array>
#include <memory>
#include <string>
#include <vector>

namespace blendspace {
namespace {

Index top_of(const AskOptions& options) {
  if (options.top < 1) fail<UsageError>("top must be at least 1");
  return options.top;
}

query::Likeness likeness(const std::vector<std::string>& concepts, const AskOptions& options) {
  return {
      .like = concepts, .unlike = options.unlike, .source = options.source, .top = top_of(options)};
}

}  // namespace

struct Model::State : query::Session {
  using Session::Session;

  void pass_on_warnings() {
    for (const std::string& warning : std::exchange(warnings, {})) log::warn(warning);
  }

  std::vector<Match> labelled(const std::vector<Scored>& found) {
    pass_on_warnings();
    std::vector<Match> matches;
    matches.reserve(found.size());
    for (const auto& [item, score] : found) matches.push_back({model.label(item), score});
    return matches;
  }
};

Model::Model(const std::string& path) : state_(std::make_unique<State>(path)) {}
Model::Model(Model&&) noexcept = default;
Model& Model::operator=(Model&&) noexcept = default;
Model::~Model() = default;

std::string Model::method() const { return method_name(state_->model.recipe); }
std::vector<double> Model::singular_values() const { return state_->model.values; }

std::vector<float> Model::vector(const std::string& label) const {
  const query::Item item = state_->lexicon.require(label);
  state_->pass_on_warnings();
  return state_->space.require_vector(item);
}

std::vector<Match> Model::similar(const std::vector<std::string>& concepts,
                                  const AskOptions& options) const {
  return state_->labelled(
      nearest(state_->space, query::similar(*state_, likeness(concepts, options))));
}

std::vector<Match> Model::related(const std::vector<std::string>& concepts,
                                  const AskOptions& options) const {
  return state_->labelled(query::related(*state_, likeness(concepts, options)));
}

std::vector<Match> Model::analogy(const std::string& a, const std::string& b, const std::string& c,
                                  const AskOptions& options) const {
  return state_->labelled(
      query::analogy(*state_, std::array{a, b, c}, options.source, top_of(options)));
}

std::vector<Assertion> Model::predict(const std::string& start, const std::string& relation,
                                      const std::string& end, const AskOptions& options) const {
  const model::Model& model = state_->model;
  std::vector<Assertion> assertions;
  for (const query::Prediction& found : query::predict(
           *state_, {start, relation, end}, {options.only_new, options.source, top_of(options)})) {
    assertions.push_back({model.label(found.start),
                          found.relation < 0 ? "" : model.relations[found.relation],
                          model.label(found.end), found.score, found.known_weight != 0});
  }
  state_->pass_on_warnings();
  return assertions;
}

double Model::confidence(const std::string& start, const std::string& relation,
                         const std::string& end) const {
  const query::Lexicon& lexicon = state_->lexicon;
  // This throws for a model that has not learned.
  state_->learned.predictor();
  const query::Pattern whole{state_->model.label(lexicon.require(start)),
                             state_->model.relations[lexicon.require_relation(relation)],
                             state_->model.label(lexicon.require(end))};
  const double found = query::predict(*state_, whole, {}).at(0).confidence.value();
  state_->pass_on_warnings();
  return found;
}

std::vector<Match> Model::search(const std::string& text, const AskOptions& options) const {
  return state_->labelled(
      query::search(*state_, text,
                    {query::ranking_named(options.ranking), join(options.unlike, " "), "",
                     options.source, top_of(options)}));
}

}  // namespace blendspace
