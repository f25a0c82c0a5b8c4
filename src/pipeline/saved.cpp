#include "blend/stored.hpp"
#include "core/error.hpp"
#include "ingest/ingest.hpp"
#include "model/array.hpp"
#include "model/schema.hpp"
#include "pipeline/defaults.hpp"
#include "pipeline/identity.hpp"
#include "pipeline/prepared.hpp"
#include "pipeline/stored_text.hpp"
#include "recipe/settings.hpp"

namespace blendspace::pipeline {
namespace {

std::string own_spectrum_path(std::size_t source) { return fmt::format("/own_spectra/{}", source); }

void require_same(parallel::Comm comm, recipe::Recipe& recipe,
                  std::vector<model::SourceSummary>& sources, const std::string& saved_identity) {
  std::string changed = "the list of sources";
  if (std::ranges::equal(sources, recipe.sources, {}, &model::SourceSummary::name,
                         &recipe::Source::name)) {
    resolve_defaults(recipe, sources);
    std::vector<model::SourceSummary> now = sources;
    for (std::size_t s = 0; s < now.size(); ++s) {
      now[s].account = ingest::identify_source(comm, recipe.sources[s], now[s].content);
    }
    const std::string current = identity(comm, recipe, now);
    if (current == saved_identity) return;
    changed = first_difference(saved_identity, current);
  }
  fail(
      "{} has changed since the checkpoint in {} was made; restore it, or remove that folder to "
      "start again (only --tol and --iterations may change)",
      changed, recipe.checkpoint);
}

/// A checkpoint from before `--literals typed` was the default has `keep`, and goes on with that.
void keep_saved_literals(const std::string& saved_identity, recipe::Recipe& recipe) {
  for (recipe::Source& source : recipe.sources) {
    if (source.reading.literals == recipe::Literals::typed &&
        saved_identity.find(fmt::format("--literals of source {}: keep\n", source.name)) !=
            std::string::npos)
      source.reading.literals = recipe::Literals::keep;
  }
}

void load_side_tables(parallel::Comm comm, const store::Reader& saved, Prepared& prepared) {
  prepared.tables.aliases = load_pairs(comm, saved, model::schema::aliases);
  prepared.tables.ids = load_pairs(comm, saved, model::schema::ids);
  prepared.tables.distinct = load_pairs(comm, saved, model::schema::distinct);
  prepared.tables.categories = load_pairs(comm, saved, model::schema::training_categories);
  prepared.tables.links = load_pairs(comm, saved, model::schema::links);
  prepared.tables.non_matches = load_pairs(comm, saved, model::schema::non_matches);
  prepared.tables.descriptions = load_pairs(comm, saved, model::schema::descriptions);
  prepared.tables.attributes = load_pairs(comm, saved, model::schema::attributes);
  load_given_and_phrases(comm, saved, prepared.recipe, prepared.description, prepared.tables);
}

}  // namespace

void save_prepared(parallel::ArraySink& sink, const Prepared& prepared) {
  save_blend(sink, prepared.blend, prepared.axes, prepared.description.sources);
  save_pairs(sink, prepared.tables.aliases, model::schema::aliases, KeptPairs::first_of_key);
  if (sink.comm().any(prepared.tables.ids.size() > 0))
    save_pairs(sink, prepared.tables.ids, model::schema::ids, KeptPairs::first_of_key);
  if (sink.comm().any(prepared.tables.distinct.size() > 0))
    save_pairs(sink, prepared.tables.distinct, model::schema::distinct);
  if (sink.comm().any(prepared.tables.categories.size() > 0))
    save_pairs(sink, prepared.tables.categories, model::schema::training_categories,
               KeptPairs::first_of_key);
  if (prepared.description.figure("descriptions") > 0)
    save_pairs(sink, prepared.tables.descriptions, model::schema::descriptions);
  if (prepared.description.figure("attributes") > 0)
    save_pairs(sink, prepared.tables.attributes, model::schema::attributes);
  save_phrases(sink, prepared.tables.phrases);
  if (!prepared.recipe.bridges.empty()) {
    save_pairs(sink, prepared.tables.links, model::schema::links);
    save_pairs(sink, prepared.tables.non_matches, model::schema::non_matches);
  }
  for (const GivenRecords& given : prepared.tables.given) given.save(sink);
  ingest::save_frames(sink, prepared.recipe);
  sink.write_once(model::schema::recipe, to_toml(with_absolute_paths(prepared.recipe)));
}

void save_for_resume(parallel::ArraySink& sink, const Prepared& prepared) {
  save_prepared(sink, prepared);
  sink.write_once(model::schema::description, to_json(prepared.description));
  // On as many ranks a resumed run has the same split, and so the same draws and rounding.
  const StringTable& names = prepared.blend.names.owned;
  StringTable last_name;
  last_name.push_back(names.empty() ? "" : names[names.size() - 1]);
  sink.write_strings("/last_names", last_name);
  sink.write_once("/balance", prepared.balance.weights);
  for (std::size_t s = 0; s < prepared.balance.own_spectra.size(); ++s) {
    sink.write_once(own_spectrum_path(s), prepared.balance.own_spectra[s]);
  }
}

Prepared resume(parallel::Comm comm, recipe::Recipe recipe, const store::Reader& saved,
                const std::string& saved_identity, Phases& phases) {
  Prepared prepared{.recipe = std::move(recipe), .blend = {comm}};
  std::vector<std::string> last_names;
  std::vector<std::string> relations;
  comm.agree([&] {
    prepared.description =
        model::description_from_json(saved.file().text(model::schema::description));
    relations = blend::load_relations(saved);
    const model::Strings lasts(saved.file(), "/last_names");
    for (Index r = 0; r < lasts.size(); ++r) last_names.emplace_back(lasts[r]);
    prepared.balance.weights = saved.file().whole<double>("/balance");
    for (std::size_t s = 0; saved.has(own_spectrum_path(s)); ++s) {
      prepared.balance.own_spectra.push_back(saved.file().whole<double>(own_spectrum_path(s)));
    }
  });
  resolve_symmetric(prepared.recipe, relations);
  keep_saved_literals(saved_identity, prepared.recipe);
  require_same(comm, prepared.recipe, prepared.description.sources, saved_identity);
  log::note("resuming from the checkpoint in " + prepared.recipe.checkpoint);

  load_side_tables(comm, saved, prepared);
  std::vector<blend::LooseBlock> blocks;
  for (const model::BlockSummary& summary : prepared.description.blocks) {
    blocks.push_back(blend::load_block(comm, saved, blocks.size(), relations));
    blocks.back().summary = summary;
  }
  phases.end("read");
  prepared.blend = assemble(comm, std::move(relations), std::move(blocks), last_names);
  normalize_blocks(prepared);
  phases.end("assemble");
  prepared.apply_weights();
  phases.end("balance");
  return prepared;
}

}  // namespace blendspace::pipeline
