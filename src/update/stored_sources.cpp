#include "update/stored_sources.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/pending_file.hpp"
#include "ingest/changes.hpp"
#include "ingest/ingest.hpp"
#include "ingest/terms.hpp"
#include "input/pipes.hpp"
#include "model/older/gaps.hpp"
#include "model/schema.hpp"
#include "parallel/join.hpp"
#include "pipeline/given.hpp"
#include "pipeline/pairs.hpp"
#include "recipe/settings.hpp"

namespace blendspace::updating {
namespace {

using ingest::Records;

/// The pairs whose keys have the prefix, without it.
StringPairs under_prefix(const StringPairs& pairs, const std::string& prefix, bool of_values_too) {
  StringPairs found;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (pairs.keys[i].starts_with(prefix))
      found.push_back(pairs.keys[i].substr(prefix.size()),
                      pairs.values[i].substr(of_values_too ? prefix.size() : 0));
  }
  return found;
}

/// Each document as its terms' own words, as often as they count. A document's cells lie together.
void turn_counts_into_texts(Records& records) {
  std::map<LocalIndex, std::string> texts;
  records.for_each([&](const Record& count) {
    std::string& text = texts[count.end];
    for (Index i = 0; i < static_cast<Index>(count.weight); ++i)
      text.append(records.labels[count.start]).append("\t");
  });
  for (const auto& [document, text] : texts)
    records.texts.push_back(records.labels[document], text);
  records.labels = {};
  records.pieces.clear();
}

std::multiset<std::string> hashes_of(const std::vector<model::Shard>& shards) {
  std::multiset<std::string> hashes;
  for (const model::Shard& shard : shards) hashes.insert(shard.hash);
  return hashes;
}

}  // namespace

StoredSources::StoredSources(parallel::Comm comm, const std::string& path) : comm_(comm) {
  comm.agree([&] {
    reader_ = std::make_unique<store::Reader>(path);
    const model::File& file = reader_->file();
    model::require_model(file);
    if (!file.has(model::schema::BlockPaths(0).rows))
      fail("{} is a slim copy without cells; update the full model", path);
    recipe = recipe::from_toml(file.text(model::schema::recipe), path);
    description = model::description_from_json(file.text(model::schema::description));
  });
  frames_ = ingest::load_frames(comm, *reader_, recipe);
}

std::optional<recipe::Source> StoredSources::with_its_files(std::size_t source) const {
  // What was piped in cannot be had again, and to wait for it would hang.
  const auto is_stream = [](const std::string& path) {
    return input::is_pipe(path) || descriptor_named(path).has_value();
  };
  const std::vector<std::string> paths =
      input_paths(recipe::Recipe{.sources = {recipe.sources[source]}});
  if (description.lacks_history || comm_.any(std::ranges::any_of(paths, is_stream)))
    return std::nullopt;
  try {
    if (!changed_rule(source).empty()) return std::nullopt;
    const model::ReadAccount& then = description.sources[source].account;
    const std::multiset<std::string> known = hashes_of(then.shards);
    const model::Content content = description.sources[source].content;
    recipe::Source files = recipe.sources[source];
    model::ReadAccount now = ingest::identify_source(comm_, files, content);
    // Its folders may have gained files since, such as those that this update adds.
    for (const model::Shard& shard : now.shards) {
      if (!known.contains(shard.hash)) files.reading.skipped.push_back(shard.path);
    }
    if (files.reading.skipped != recipe.sources[source].reading.skipped)
      now = ingest::identify_source(comm_, files, content);
    if (hashes_of(now.shards) == known && hashes_of(now.removals) == hashes_of(then.removals))
      return files;
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Records StoredSources::read_again(std::size_t source, const recipe::Source& files) const {
  const model::SourceSummary& summary = description.sources[source];
  log::note(
      fmt::format("{}: the model lacks some of what this update needs, so its files are read again",
                  summary.name));
  recipe::Recipe pinned = recipe;
  pinned.sources[source] = files;
  recipe::Reading& reading = pinned.sources[source].reading;
  if (reading.ids == recipe::Ids::automatic) {
    const Records cells = pipeline::records_in(comm_, *reader_, source, summary, summary.prefix());
    reading.ids = ingest::last_number(comm_, cells, reading.transpose) > 0 ? recipe::Ids::number
                                                                           : recipe::Ids::file;
  }
  return std::move(ingest::read_sources(comm_, pinned, {source}).front());
}

/// The last resort, for a source that has neither its given records nor its files.
Records StoredSources::from_final_cells(std::size_t source, const Plan& plan) const {
  const model::SourceSummary& summary = description.sources[source];
  const recipe::Source& options = recipe.sources[source];
  Records records = pipeline::records_in(comm_, *reader_, source, summary, summary.prefix());
  if (!recipe.ontology.empty()) {
    records.categories =
        under_prefix(pipeline::load_pairs(comm_, *reader_, model::schema::training_categories),
                     summary.prefix(), false);
    const std::vector<bool> is_own =
        parallel::are_among(comm_, records.labels, records.categories.keys);
    records.categories.keep_if([&](std::size_t i) { return is_own[i]; });
  }

  const auto spreads = [](const recipe::Source& each) {
    return each.reading.senses == recipe::Senses::spread;
  };
  const bool depends_on_others = plan.has_text || std::ranges::any_of(recipe.sources, spreads);
  if (!plan.changes_any || (!plan.changes_it && !depends_on_others)) {
    records.aliases = under_prefix(pipeline::load_pairs(comm_, *reader_, model::schema::aliases),
                                   summary.prefix(), true);
    records.is_final = true;
    return records;
  }
  const bool had_knowledge = std::ranges::count(description.sources, model::Content::assertions,
                                                &model::SourceSummary::content) > 0;
  if (!records.has_text() || had_knowledge || options.min_degree > 1 || options.max_share < 1)
    model::older::fail_without_records(reader_->file(), summary.name);
  model::older::warn_of_lost_spellings(summary.name);
  turn_counts_into_texts(records);
  return records;
}

std::string StoredSources::changed_rule(std::size_t source) const {
  const model::SourceSummary& summary = description.sources[source];
  const recipe::Reading& reading = recipe.sources[source].reading;
  std::string changed;
  const std::string& map_hash = summary.account.relation_map_hash;
  if (!map_hash.empty() && map_hash != ingest::relation_map_hash(comm_, reading))
    changed = "relation map";
  comm_.agree([&] {
    if (!summary.analysis.stem.empty() &&
        ingest::analysis_of(reading).stopwords != summary.analysis.stopwords)
      changed = "stop list";
  });
  return changed;
}

/// For a source whose texts are stored as bags. Their files have the order of their words.
Records StoredSources::with_order_if_needed(std::size_t source, const Plan& plan) const {
  const auto any_reading = [&](auto holds) {
    return std::ranges::any_of(recipe.sources, holds, &recipe::Source::reading);
  };
  // Phrases are found in all texts together; and a file of names is read anew, so may have changed.
  const bool for_phrases =
      recipe.has_topics() && (plan.changes_text || any_reading(&recipe::Reading::keep_text));
  const bool for_concepts =
      plan.has_knowledge &&
      (plan.changes_knowledge ||
       any_reading([](const recipe::Reading& reading) { return !reading.names.empty(); }));
  if (const auto files = for_phrases || for_concepts ? with_its_files(source) : std::nullopt)
    return read_again(source, files.value());
  const model::SourceSummary& summary = description.sources[source];
  if (for_phrases)
    log::warn(fmt::format(
        "{}: the model keeps no word order, and the files of this source have changed or gone. Its "
        "topics are those of a rebuild, but may be shown with fewer phrases; for all of them, put "
        "back the files that `blendspace info --recipe` names, or build with --keep-text",
        summary.name));
  return pipeline::GivenRecords::load(comm_, *reader_, source, summary);
}

Records StoredSources::given(std::size_t source, const Plan& plan) const {
  const model::SourceSummary& summary = description.sources[source];
  if (const std::string changed = plan.changes_it ? changed_rule(source) : ""; !changed.empty())
    fail(
        "the {} of source {} has changed since its old records were read, so new ones would follow "
        "other rules; restore it, or run `blendspace build`",
        changed, summary.name);
  bool is_stored = false;
  bool has_bags = false;
  comm_.agree([&] {
    is_stored = reader_->has(model::schema::given(source));
    has_bags = !summary.analysis.stem.empty() && !has_word_order(reader_->file(), source);
  });
  if (is_stored)
    return has_bags ? with_order_if_needed(source, plan)
                    : pipeline::GivenRecords::load(comm_, *reader_, source, summary);
  if (!ingest::options_alter(recipe, source, summary.content, !summary.analysis.stem.empty())) {
    Records records = pipeline::records_in(comm_, *reader_, source, summary, summary.prefix());
    drop_unused(records);
    return records;
  }
  const std::optional<recipe::Source> files = with_its_files(source);
  return files ? read_again(source, files.value()) : from_final_cells(source, plan);
}

}  // namespace blendspace::updating
