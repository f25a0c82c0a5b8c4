#include "pipeline/build.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <filesystem>
#include <utility>

#include "blend/balance.hpp"
#include "blend/stored.hpp"
#include "core/error.hpp"
#include "core/output_file.hpp"
#include "ingest/reading_plan.hpp"
#include "input/pipes.hpp"
#include "methods/categories/categories.hpp"
#include "methods/svd/method.hpp"
#include "model/schema.hpp"
#include "pipeline/defaults.hpp"
#include "pipeline/held_out.hpp"
#include "pipeline/identity.hpp"
#include "pipeline/learn.hpp"
#include "pipeline/row_index.hpp"
#include "recipe/settings.hpp"
#include "store/checkpoint_folder.hpp"
#include "store/scratch.hpp"

namespace blendspace::pipeline {
namespace {

void write_attributes(store::Writer& model, const Prepared& prepared, std::string inputs,
                      const methods::Factorization& factors) {
  const recipe::Recipe& recipe = prepared.recipe;
  std::string all =
      fmt::format("{}{} {}", std::move(inputs), recipe.tolerance, recipe.iterations.value_or(0));
  // A sampler's result depends on the ranks of every run that had a part in it.
  if (prepared.description.solver == "gibbs")
    all += fmt::format(" {} {}", fmt::join(factors.values, " "),
                       prepared.description.figures.at("log_likelihood_per_token"));
  write_identity(model, method_name(recipe), all);
}

/// How far the blend's largest values lie from those of its sources taken apart, relative to these.
void write_veering(store::Writer& model, Prepared& prepared, const std::vector<double>& values) {
  const std::vector<double> apart =
      union_spectrum(prepared.blend, prepared.recipe, prepared.balance);
  if (apart.empty()) return;
  double distance = 0;
  double size = 0;
  for (std::size_t i = 0; i < apart.size(); ++i) {
    distance = std::hypot(distance, (i < values.size() ? values[i] : 0) - apart[i]);
    size = std::hypot(size, apart[i]);
  }
  model.write_once(model::schema::union_spectrum, apart);
  if (size > 0) prepared.description.figures["veering"] = distance / size;
}

/// The model is first written without /learned: to the checkpoint folder if there is one, so that a
/// resumed run need not factor again.
void finish_and_learn(Prepared prepared, Phases& phases, Finishing finishing,
                      store::CheckpointFolder* folder, const LearningFiles& files) {
  const parallel::Comm comm = prepared.blend.comm;
  require_learnable(prepared.recipe, prepared.description, prepared.blend.relations);
  std::optional<store::ScratchName> scratch;
  finishing.temporary_path = folder != nullptr
                                 ? folder->model_path()
                                 : scratch.emplace(comm, prepared.recipe.output).path();
  // A checkpoint must hold the whole model.
  std::optional<store::Writer> output;
  if (folder == nullptr) finishing.output = &output.emplace(comm, prepared.recipe.output);
  std::optional<graph::Arrays> built;
  if (folder != nullptr && folder->has_model()) {
    log::note("the matrix is factored already, with the --tol and --iterations of the earlier run");
  } else {
    built = finish(prepared, phases, finishing);
  }
  const recipe::Recipe resolved = prepared.recipe;
  prepared = {.blend = {comm}};
  learn_built(comm, finishing.temporary_path, std::move(built), resolved, files,
              finishing.checkpoints, finishing.output);
}

}  // namespace

void check_output(parallel::Comm comm, const std::string& output,
                  const std::vector<std::string>& inputs, bool is_text) {
  if (output.empty()) fail<UsageError>("say where to write, with -o FILE");
  comm.agree([&] {
    if (!comm.is_root()) return;
    std::error_code ignored;
    if (std::filesystem::exists(output, ignored))
      refuse_to_replace(output, input::files_behind(inputs));
    if (!is_text || !is_stream(output)) const PendingFile trial(output);
  });
}

std::optional<graph::Arrays> finish(Prepared& prepared, Phases& phases,
                                    const Finishing& finishing) {
  const parallel::Comm comm = prepared.blend.comm;
  const recipe::Recipe& recipe = prepared.recipe;
  model::Description& description = prepared.description;
  std::string inputs = identity(comm, recipe, description.sources);
  if (finishing.place) inputs += "on the axes of " + finishing.earlier->model_id;
  const std::size_t notes_before = description.notes.size();
  const Earlier* earlier = finishing.earlier;
  const bool validates =
      recipe.method == recipe::Method::cmf && !recipe.collective.validation.empty();

  // The cells go to the file first, so that a method can free them.
  const bool is_final = finishing.temporary_path.empty();
  store::Writer model(comm, is_final ? recipe.output : finishing.temporary_path);
  save_prepared(model, prepared);
  if (!finishing.is_trial) {
    release(prepared.tables.aliases);
    release(prepared.tables.ids);
    release(prepared.tables.links);
    release(prepared.tables.descriptions);
    release(prepared.tables.attributes);
    release(prepared.tables.given);
  }
  std::optional<graph::Arrays> built =
      save_indexes(model, prepared.blend, prepared.axes, recipe, description.sources);
  if (is_final) built.reset();
  phases.end("write");

  store::Writer& for_columns = finishing.output != nullptr ? *finishing.output : model;
  parallel::DivertingSink sink(model, model::schema::column_factors, for_columns);
  const auto seconds_writing = [&] {
    return model.seconds() + (&for_columns != &model ? for_columns.seconds() : 0);
  };
  const methods::Job job{.recipe = recipe,
                         .blend = prepared.blend,
                         .axes = prepared.axes,
                         .model = sink,
                         .checkpoints = finishing.checkpoints,
                         .description = description,
                         .start = finishing.warm ? &earlier->rows : nullptr,
                         .wants_rows = earlier != nullptr,
                         .changed_little = finishing.changed_little,
                         .keeps_blend = finishing.is_trial,
                         .validation = validates ? cells_of(prepared, read_validation(prepared))
                                                 : std::vector<methods::HeldOutCell>()};
  if (const auto tree = finishing.is_trial ? std::nullopt
                                           : methods::categories_to_train(
                                                 comm, recipe, prepared.tables.categories)) {
    write_categories(job, *tree, prepared.tables.categories);
    phases.end("train");
  }
  const double written_before = seconds_writing();
  const methods::Factorization factors =
      finishing.place ? finishing.place(job) : methods::method_for(recipe.method).run(job);
  phases.end("factor", seconds_writing() - written_before);

  if (factors.has_shares && !finishing.is_trial) {
    const methods::Shares shares = block_shares(prepared.blend, prepared.axes, factors);
    model.write_once(model::schema::shares, shares.of_axes, std::ssize(factors.values));
    model.write_once(model::schema::losses, shares.losses);
    write_veering(model, prepared, factors.values);
  }
  if (earlier != nullptr && !finishing.place) {
    description.figures["drift"] = write_alignment(model, factors, *earlier);
    log::note(fmt::format("drift from the earlier model: {:.4f}", description.figures["drift"]));
  }
  if (factors.has_shares || earlier != nullptr) phases.end("diagnose");
  write_attributes(model, prepared, inputs, factors);
  model.flush();
  phases.end("write");

  description.ranks = comm.size();
  description.phases = phases.all();
  model.write_once(model::schema::description, to_json(description));
  model.commit();
  if (finishing.is_trial) return built;
  for (const std::string& note : std::span(description.notes).subspan(notes_before))
    log::warn(note);
  phases.log();
  log::note(fmt::format("{}, with k = {}", is_final ? "wrote " + recipe.output : "factored",
                        factors.values.size()));
  return built;
}

void finish_trial(Prepared& prepared) {
  Phases phases(prepared.blend.comm);
  parallel::Checkpoints none;
  finish(prepared, phases, {.checkpoints = none, .is_trial = true});
}

void build(parallel::Comm comm, const recipe::Recipe& recipe) {
  const input::PipeScope pipes(comm.size());
  validate(recipe);
  check_method_options(recipe);
  check_output(comm, recipe.output, recipe::input_paths(recipe));
  // A fault in the ontology should show before the long read.
  if (recipe.has_ontology_file()) methods::read_ontology(comm, recipe.ontology);
  std::optional<LearningFiles> files;
  if (recipe.learning.learn) files.emplace(comm, recipe);
  Phases phases(comm);
  std::optional<store::CheckpointFolder> folder;
  if (!recipe.checkpoint.empty())
    folder.emplace(comm, recipe.checkpoint, recipe.checkpoint_every, recipe.output);
  const store::Reader* saved = folder ? folder->matrix() : nullptr;
  Prepared prepared =
      folder && saved != nullptr
          ? resume(comm, recipe, *saved, folder->identity(), phases)
          : prepare(comm, recipe, read_given(comm, recipe, folder ? &*folder : nullptr), phases);
  if (folder && saved == nullptr) {
    folder->save_matrix(identity(comm, prepared.recipe, prepared.description.sources),
                        [&](parallel::ArraySink& sink) { save_for_resume(sink, prepared); });
    phases.end("checkpoint");
  }
  if (folder) prepared.description.resumed_at = folder->resumed_at();
  std::optional<Earlier> earlier;
  if (!recipe.align_to.empty()) earlier = load_earlier(prepared, recipe.align_to);

  parallel::Checkpoints none;
  Finishing finishing{folder ? *folder : none, earlier ? &*earlier : nullptr};
  if (files) {
    finish_and_learn(std::move(prepared), phases, finishing, folder ? &*folder : nullptr, *files);
  } else {
    with_index_if_wanted(comm, prepared.recipe, [&](const std::string& temporary_path) {
      finishing.temporary_path = temporary_path;
      finish(prepared, phases, finishing);
    });
  }
  if (folder) folder->clear();
}

}  // namespace blendspace::pipeline
