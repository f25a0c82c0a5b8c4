#include "api/asking/state.hpp"
#include "core/strings.hpp"
#include "core/version.hpp"
#include "model/older/gaps.hpp"

namespace blendspace {
namespace {

template <class Result>
std::vector<Result> results_of(Answer<Result> answer) {
  for (const std::string& warning : answer.warnings) log::warn(warning);
  return std::move(answer.results);
}

}  // namespace

const char* version() { return program_version(); }

void on_warning(std::function<void(const std::string&)> handler) {
  log::redirect_warnings(std::move(handler));
}

Model::State::State(const std::string& path)
    : opened(std::make_shared<const query::OpenModel>(path)) {
  const model::StoredModel& model = opened->model;
  summary = {.model_id = model.file.attribute("model_id"),
             .rows = model.description.rows,
             .columns = model.description.columns,
             .rank = std::ssize(model.values),
             .relations = model.relations,
             .has_topics = model.has_topics(),
             .has_documents = opened->corpus.exists(),
             .has_categories = opened->categories.exist(),
             .is_learned = opened->predictor.is_learned(),
             .has_text = opened->kept_text.exists(),
             .is_classic = model.recipe.classic};
  for (const model::SourceSummary& source : model.description.sources)
    summary.sources.push_back(source.name);
}

Model::Model(const std::string& path) : state_(std::make_unique<State>(path)) {}
Model::Model(std::unique_ptr<State> state) : state_(std::move(state)) {}
Model::Model(Model&&) noexcept = default;
Model& Model::operator=(Model&&) noexcept = default;
Model::~Model() = default;

Model Model::given(const GivenFiles& files) const {
  if (state_->given) fail<UsageError>("this model has been given something; give all at once");
  auto state = std::make_unique<State>(*state_);
  state->opened->model.file.require_unchanged();
  const input::PipeScope pipes(1);
  const log::Capture capture(state->given_warnings);
  state->given = std::make_shared<const query::Given>(state->opened, files, state->given_warnings);
  return Model(std::move(state));
}

Model Model::among(const AnswerFilter& filter) const {
  if (state_->among) fail<UsageError>("this model has a filter; give all of it at once");
  auto state = std::make_unique<State>(*state_);
  if (filter.is_empty()) return Model(std::move(state));
  const input::PipeScope pipes(1);
  query::Session session(state->opened, state->given);
  state->filter = filter;
  state->among = std::make_shared<const query::AnswerSet>(session, filter);
  state->filter_warnings = session.warnings;
  return Model(std::move(state));
}

std::optional<std::string> Model::id_of(const std::string& label) const {
  return state_->opened->ids.of(label);
}

std::optional<std::string> Model::id_of_relation(const std::string& relation) const {
  return id_of(model::schema::relation_key(relation));
}

std::string Model::method() const { return method_name(state_->opened->model.recipe); }
std::vector<double> Model::singular_values() const { return state_->opened->model.values; }
const ModelSummary& Model::summary() const { return state_->summary; }
void Model::verify() const { state_->opened->model.file.verify(); }

std::string Model::recipe() const {
  const model::StoredModel& model = state_->opened->model;
  model::older::warn_if_recipe_lacks_removals(model.description);
  return model.file.text(model::schema::recipe);
}

std::vector<float> Model::vector(const std::string& label) const {
  return results_of(state_->answer([&](query::Session& session) {
    return session.space.require_vector(session.require(label));
  }));
}

std::vector<Match> Model::similar(const std::vector<std::string>& concepts,
                                  const AskOptions& options) const {
  return results_of(ask(SimilarQuestion{.concepts = concepts,
                                        .unlike = options.unlike,
                                        .source = options.source,
                                        .top = options.top}));
}

std::vector<Match> Model::related(const std::vector<std::string>& concepts,
                                  const AskOptions& options) const {
  return results_of(ask(RelatedQuestion{.concepts = concepts,
                                        .unlike = options.unlike,
                                        .source = options.source,
                                        .top = options.top}));
}

std::vector<Match> Model::analogy(const std::string& a, const std::string& b, const std::string& c,
                                  const AskOptions& options) const {
  return results_of(ask(AnalogyQuestion{a, b, c, options.source, options.top}));
}

std::vector<Assertion> Model::predict(const std::string& start, const std::string& relation,
                                      const std::string& end, const AskOptions& options) const {
  const PredictQuestion question{.start = start,
                                 .relation = relation,
                                 .end = end,
                                 .only_new = options.only_new,
                                 .source = options.source,
                                 .top = options.top};
  std::vector<Assertion> assertions;
  for (const Prediction& found : results_of(ask(question)))
    assertions.push_back({found.start, found.relation, found.end, found.score, found.known});
  return assertions;
}

double Model::confidence(const std::string& start, const std::string& relation,
                         const std::string& end) const {
  query::Session session(state_->opened, state_->given);
  // This throws for a model that has not learned.
  session.predictor.learned();
  // Exact labels, so that none is taken for an open slot.
  const PredictQuestion whole{session.label(session.require(start)),
                              session.model.relations[session.lexicon.require_relation(relation)],
                              session.label(session.require(end))};
  for (const std::string& warning : session.warnings) log::warn(warning);
  return results_of(ask(whole)).at(0).confidence.value_or(0);
}

std::vector<Match> Model::search(const std::string& text, const AskOptions& options) const {
  return results_of(ask(SearchQuestion{.text = text,
                                       .unlike = join(options.unlike, " "),
                                       .ranking = options.ranking,
                                       .source = options.source,
                                       .top = options.top}));
}

}  // namespace blendspace
