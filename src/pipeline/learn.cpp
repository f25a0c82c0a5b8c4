#include "pipeline/learn.hpp"

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "ingest/ingest.hpp"
#include "input/pipes.hpp"
#include "learning/learner.hpp"
#include "model/older/graph.hpp"
#include "model/schema.hpp"
#include "pipeline/build.hpp"
#include "pipeline/factor_again.hpp"
#include "pipeline/identity.hpp"
#include "pipeline/row_index.hpp"
#include "pipeline/stored_text.hpp"
#include "store/checkpoint_folder.hpp"

namespace blendspace::pipeline {

namespace {

/// A ranker is due to be fitted again when this share of the records has changed.
constexpr double tolerated_change = 0.1;
constexpr std::string_view learning_phases = "learn_";

bool is_of_learning(const std::pair<const std::string, double>& figure) {
  return figure.first.starts_with("learn") || figure.first.starts_with("completeness");
}

/// Collective. The graph has no edge to a concept that pruning took out of the rows.
void count_pruned(const learning::Base& base) {
  const model::StoredModel& model = base.session.model;
  const auto share = parallel::Partition::even(base.comm, model.description.columns);
  Index unnamed = 0;
  base.comm.agree([&] {
    for (Index j = share.begin(); j < share.end(); ++j)
      unnamed += model.named_rows[j] < 0 && model::is_feature(model.slots[j]) ? 1 : 0;
  });
  if (const Index all = base.comm.sum(unnamed); all > 0)
    log::note(fmt::format("{} a concept that was pruned, and cannot be learned from",
                          counted(all, "feature names", "features name")));
}

/// A model file that is being learned from.
class LearningRun {
 public:
  LearningRun(parallel::Comm comm, const std::string& path) : comm_(comm), phases_(comm) {
    comm.agree([&] {
      opened_.emplace(path);
      reader_.emplace(path);
      opened_->model.require_cells("learning");
    });
    recipe = session().model.recipe;
    description = session().model.description;
    frames_ = ingest::load_frames(comm, reader_.value(), recipe);
  }

  const query::Session& session() const { return opened_.value(); }

  learning::Learner& learner(std::optional<graph::Arrays> built,
                             parallel::Checkpoints& checkpoints) {
    const std::vector<std::string>& relations = session().model.relations;
    require_learnable(recipe, description, relations);
    base_.emplace(learning::Base{comm_, session(), reader_.value(), recipe});
    count_pruned(*base_);
    return learner_.emplace(
        *base_, std::move(built), checkpoints,
        [this](const std::string& phase) { phases_.end(std::string(learning_phases) + phase); });
  }

  /// `origin` is what shapes the learning, besides the model.
  void write(const std::string& origin, const std::map<std::string, double>& figures) {
    const model::File& from = reader_.value().file();
    std::optional<store::Writer> own_output;
    store::Writer& model =
        begun_output != nullptr ? *begun_output : own_output.emplace(comm_, recipe.output);
    write_row_index(model, session());
    phases_.end(std::string(learning_phases) + "index");
    copy_without_word_order(
        reader_.value(), model, recipe, description, [](const std::string& path) {
          return !path.starts_with(model::schema::learned::group) &&
                 !path.starts_with(model::schema::graph::group) &&
                 !path.starts_with(model::schema::nearest_rows) &&
                 !model::older::is_superseded(path) && !path.starts_with(ingest::frames_group) &&
                 path != model::schema::recipe && path != model::schema::description;
        });
    learner_.value().save(model);
    ingest::save_frames(model, recipe);
    model.write_once(model::schema::recipe, to_toml(with_absolute_paths(recipe)));
    write_identity(model, from.attribute("method"), from.attribute("model_id") + origin);
    model.flush();
    phases_.end(std::string(learning_phases) + "write");

    std::erase_if(description.figures, is_of_learning);
    description.figures.insert(figures.begin(), figures.end());
    std::erase_if(description.phases, [](const model::Phase& phase) {
      return phase.name.starts_with(learning_phases);
    });
    std::ranges::copy(phases_.all(), std::back_inserter(description.phases));
    model.write_once(model::schema::description, to_json(description));
    model.commit();
    phases_.log();
    log::note(fmt::format("wrote {}, which has learned to predict", recipe.output));
  }

  recipe::Recipe recipe;
  model::Description description;
  store::Writer* begun_output = nullptr;

 private:
  parallel::Comm comm_;
  Phases phases_;
  std::optional<query::Session> opened_;
  std::optional<store::Reader> reader_;
  std::vector<std::shared_ptr<const input::Frame>> frames_;
  std::optional<learning::Base> base_;
  std::optional<learning::Learner> learner_;
};

void tell_completeness(const std::map<std::string, double>& figures,
                       const recipe::Learning& options) {
  if (const std::optional<std::string> doubt = query::doubt_about_confidence(figures))
    return log::warn(*doubt);
  if (options.completeness || !figures.contains("completeness") ||
      figures.at("completeness_known") == 0)
    return;
  log::note(fmt::format("the sources seem to have {:.0f}% ({:.0f}% to {:.0f}%) of what is true",
                        100 * figures.at("completeness"), 100 * figures.at("completeness_low"),
                        100 * figures.at("completeness_high")));
}

/// A second `learn` takes the files of the first, unless it is given others. But validation triples
/// were drawn for the data as it was, and after an update they may well be part of it.
void inherit_files(recipe::Recipe& recipe, const model::Description& description,
                   const recipe::Settings& settings) {
  std::string& validation = recipe.collective.validation;
  if (!validation.empty() && !settings.contains("validation")) {
    const bool is_stale =
        description.figure("learning_changed_share") > 0 && recipe.method != recipe::Method::cmf;
    log::note(is_stale ? fmt::format("the model was updated since it was validated on {}, so that "
                                     "is not used; give --validation to use it",
                                     std::exchange(validation, ""))
                       : fmt::format("validating on {}, as before", validation));
  }
  if (!recipe.learning.judged.empty() && !settings.contains("judged"))
    log::note(fmt::format("calibrating on {}, as before", recipe.learning.judged));
}

void learn_afresh(parallel::Comm comm, LearningRun& run, const LearningFiles& files,
                  const std::string& origin, parallel::Checkpoints& checkpoints,
                  std::optional<graph::Arrays> built = {}) {
  learning::Learner& learner = run.learner(std::move(built), checkpoints);
  const std::vector<learning::JudgedWording> judged = files.judged(run.session());
  learner.learn(files.validation(run.session()), [&](std::span<const Triple> held_out,
                                                     const std::string& path) {
    factor_without_triples(comm, run.session().model, held_out, predict::BlendAxes::most, path);
  });
  const Index judged_count = comm.sum(std::ssize(judged));
  if (judged_count > 0) learner.calibrate(judged);
  std::map<std::string, double> figures = learner.figures();
  figures.insert({{"learned_judged", judged_count},
                  {"learned_unmarked", files.unmarked()},
                  {"learning_changed_share", 0},
                  {"learning_due", 0}});
  tell_completeness(figures, run.recipe.learning);
  run.write(origin, figures);
}

/// Collective. This rank's share of those that the model could have scored.
std::vector<learning::JudgedTriple> own_verdicts(parallel::Comm comm, const query::Session& model,
                                                 const input::Review& review) {
  const auto share = parallel::Partition::even(comm, std::ssize(review.marked));
  std::vector<learning::JudgedTriple> verdicts;
  comm.agree([&] {
    for (const auto& [labels, is_true] :
         std::span(review.marked).subspan(share.begin(), share.size())) {
      const evaluate::FoundTriple found{
          model.find(labels[0]), model.lexicon.find_relation(labels[1]), model.find(labels[2])};
      if (found.is_whole()) verdicts.push_back({found.numbers(), is_true});
    }
  });
  if (const Index others = share.total() - comm.sum(std::ssize(verdicts)); others > 0)
    log::warn(fmt::format("{} a concept or a relation that the model lacked, which is now added",
                          counted(others, "verdict names", "verdicts name")));
  return verdicts;
}

}  // namespace

void require_learnable(const recipe::Recipe& recipe, const model::Description& description,
                       std::span<const std::string> relations) {
  if (relations.empty())
    fail("learning needs assertions, and this model has none; give a source of triples");
  if (std::ranges::any_of(description.sources, &model::SourceSummary::transposed))
    fail<UsageError>(
        "nothing can be learned in the transposed layout; build with --bridge-layout normal or "
        "shared");
  if (recipe.learning.completeness == 0)
    fail<UsageError>("--completeness is a share above 0 and up to 1, such as 0.8");
  if (description.rows > most_concepts)
    fail("learning takes at most {} concepts; prune the sources with --min-degree",
         with_commas(most_concepts));
  for (const std::string& relation : recipe.learning.opposites) {
    if (relation != "none" && std::ranges::count(relations, relation) == 0)
      fail<UsageError>(
          "--opposites names '{}', which is no relation of the model; spell it as `predict` prints "
          "it",
          relation);
  }
}

const std::vector<std::string>& learn_options() {
  static const std::vector<std::string> names{
      "output",  "validation", "judged", "completeness", "dimensions",      "passes",
      "penalty", "opposites",  "seed",   "checkpoint",   "checkpoint-every"};
  return names;
}

void learn(parallel::Comm comm, const std::string& model, const recipe::Settings& settings) {
  const input::PipeScope pipes(comm.size());
  LearningRun run(comm, model);
  recipe::Recipe& recipe = run.recipe;
  recipe.output = recipe.checkpoint = "";
  inherit_files(recipe, run.description, settings);
  recipe::apply(recipe, settings);
  recipe.learning.learn = true;
  std::vector<std::string> inputs = recipe::input_paths(recipe);
  inputs.push_back(model);
  check_output(comm, recipe.output, inputs);
  const LearningFiles files(comm, recipe);
  const std::string origin = learning_identity(comm, recipe);
  if (recipe.checkpoint.empty()) {
    parallel::Checkpoints none;
    return learn_afresh(comm, run, files, origin, none);
  }
  store::CheckpointFolder folder(comm, recipe.checkpoint, recipe.checkpoint_every, recipe.output);
  claim_for(folder, run.session().model.file, origin);

  learn_afresh(comm, run, files, origin, folder);
  folder.clear();
}

void learn_built(parallel::Comm comm, const std::string& model, std::optional<graph::Arrays> built,
                 const recipe::Recipe& recipe, const LearningFiles& files,
                 parallel::Checkpoints& checkpoints, store::Writer* begun_output) {
  LearningRun run(comm, model);
  run.recipe = recipe;
  run.begun_output = begun_output;
  learn_afresh(comm, run, files, "", checkpoints, std::move(built));
}

void carry_learning_over(parallel::Comm comm, const std::string& model,
                         std::optional<graph::Arrays> built, const std::string& earlier,
                         const recipe::Recipe& recipe, const input::Review& review) {
  LearningRun run(comm, model);
  run.recipe = recipe;
  std::optional<query::Session> opened;
  comm.agree([&] { opened.emplace(earlier); });
  const model::StoredModel& before = opened.value().model;
  parallel::Checkpoints none;
  const std::vector<learning::JudgedTriple> verdicts = own_verdicts(comm, opened.value(), review);
  run.learner(std::move(built), none).carry_over(opened.value(), verdicts);

  const model::Description& was = before.description;

  std::map<std::string, double> figures = was.figures;
  std::erase_if(figures, std::not_fn(is_of_learning));
  if (const Index count = comm.sum(std::ssize(verdicts)); count > 0)
    figures["learned_verdicts"] += static_cast<double>(count);
  double& changed = figures["learning_changed_share"];
  changed += run.description.figure("changed_share") - was.figure("changed_share");
  const auto same_source = [](const recipe::Source& a, const recipe::Source& b) {
    return a.name == b.name && a.weight == b.weight;
  };
  std::string cause;
  if (changed > tolerated_change)
    cause = fmt::format("{:.0f}% of the records have changed", 100 * changed);
  if (!std::ranges::includes(before.relations, run.session().model.relations))
    cause = "a relation has been added";
  if (!std::ranges::equal(before.recipe.sources, recipe.sources, same_source))
    cause = "the sources or their weights have changed";
  for (const std::string details : {"descriptions", "attributes"}) {
    if (was.figure(details) == 0 && run.description.figure(details) > 0)
      cause = details + " have been added";
  }
  if (before.recipe.symmetric != recipe.symmetric) cause = "the symmetric relations have changed";
  if (cause.empty() && was.figure("learning_due") != 0) cause = "much has changed";
  figures["learning_due"] = cause.empty() ? 0 : 1;
  run.write(before.file.attribute("model_id"), figures);
  if (cause.empty())
    return log::note(
        fmt::format("the factors and rules are up to date; learn again when {:.0f}% of the records "
                    "have changed, as {:.1f}% have",
                    100 * tolerated_change, 100 * changed));
  log::warn(
      fmt::format("{} since the ranker was fitted. The model still answers, but run `blendspace "
                  "learn` on it again",
                  cause));
}

}  // namespace blendspace::pipeline
