#include "update/editor.hpp"

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <set>

#include "core/error.hpp"
#include "core/log.hpp"
#include "ingest/changes.hpp"
#include "ingest/ingest.hpp"
#include "ingest/reading_plan.hpp"
#include "ingest/verdicts.hpp"
#include "pipeline/defaults.hpp"
#include "pipeline/stored_text.hpp"

namespace blendspace::updating {
namespace {

namespace fs = std::filesystem;
using ingest::Records;
using model::Content;

class Editor {
 public:
  Editor(parallel::Comm comm, const StoredSources& stored, UpdatePlan plan, const UpdateJob& job)
      : recipe(std::move(plan.recipe)),
        comm_(comm),
        stored_(stored),
        additions_(std::move(plan.additions)),
        details_(std::move(plan.details)),
        verdicts_(job.verdicts) {
    std::vector<std::string> removals;
    for (const std::string& argument : job.removed) {
      if (!names_source(stored.recipe, argument)) {
        removals.push_back(argument);
        continue;
      }
      changed += stored.description.sources[stored.recipe.source_index(argument)].account.used;
    }
    std::vector<Records> new_sources = read_new_sources();
    restore(new_sources, removals,
            !job.added.empty() || !job.removed.empty() || adds_details(job) || !verdicts_.empty());
    std::ranges::move(new_sources, std::back_inserter(given));
    for (const std::string& argument : removals) remove(argument);
    for (std::size_t s = 0; s < additions_.size(); ++s) {
      if (!additions_[s].files.paths.empty()) add(s, additions_[s]);
      for (const recipe::Change& step : details_[s]) {
        if (given[s].content == Content::assertions) add(s, step);
      }
      require_records(s);
    }
    if (!verdicts_.empty()) take_verdicts();
    if (const auto corpus = std::ranges::find_if(given, &Records::has_text); corpus != given.end())
      corpus->phrases = pipeline::load_phrases(comm, stored.reader());
  }

  recipe::Recipe recipe;
  std::vector<Records> given;
  Index changed = 0;

 private:
  const model::SourceSummary& summary_of(std::size_t s) const {
    return stored_.description.sources[stored_.recipe.source_index(recipe.sources[s].name)];
  }

  std::vector<Records> read_new_sources() {
    bool has_corpus = false;
    for (std::size_t s = 0; s < additions_.size(); ++s)
      has_corpus |= summary_of(s).content == Content::documents;
    std::vector<std::size_t> positions(recipe.sources.size() - additions_.size());
    std::iota(positions.begin(), positions.end(), additions_.size());
    // New documents must not take the numbers of old ones, while a new table may be about old rows.
    for (const std::size_t s : positions) {
      recipe::Reading& reading = recipe.sources[s].reading;
      if (has_corpus && reading.ids == recipe::Ids::automatic && reading.format != "table")
        reading.ids = recipe::Ids::file;
    }
    std::vector<Records> read = ingest::read_sources(comm_, recipe, positions);
    for (std::size_t i = 0; i < read.size(); ++i) {
      if (!read[i].account.numbered)
        recipe.sources[positions[i]].reading.ids = recipe::Ids::automatic;
      changed += read[i].account.used;
    }
    pipeline::check_source_options(recipe, positions, read);
    return read;
  }

  bool may_change(std::size_t s, const std::vector<std::string>& removals) const {
    return !additions_[s].files.paths.empty() || !details_[s].empty() ||
           (!verdicts_.empty() && summary_of(s).content == Content::assertions) ||
           std::ranges::any_of(removals, [&](const std::string& argument) {
             const std::string name = recipe::split_source_argument(argument).first;
             return name.empty() || name == recipe.sources[s].name;
           });
  }

  void restore(const std::vector<Records>& new_sources, const std::vector<std::string>& removals,
               bool changes_any) {
    StoredSources::Plan plan{.changes_any = changes_any};
    const auto note = [&](Content content, const model::Analysis& analysis, bool changes) {
      plan.has_knowledge |= content == Content::assertions;
      plan.has_text |= !analysis.stem.empty();
      plan.changes_knowledge |= changes && content == Content::assertions;
      plan.changes_text |= changes && !analysis.stem.empty();
    };
    for (const Records& records : new_sources) note(records.content, records.analysis, true);
    for (std::size_t s = 0; s < additions_.size(); ++s)
      note(summary_of(s).content, summary_of(s).analysis, may_change(s, removals));
    for (const model::SourceSummary& old : stored_.description.sources)
      plan.changes_text |= !old.analysis.stem.empty() && !names_source(recipe, old.name);

    for (std::size_t s = 0; s < additions_.size(); ++s) {
      recipe::Source& source = recipe.sources[s];
      plan.changes_it = may_change(s, removals);
      const Records& records =
          given.emplace_back(stored_.given(stored_.recipe.source_index(source.name), plan));
      // How ids are made depends on the other corpora, which may now come and go.
      if (records.account.numbered && source.reading.ids == recipe::Ids::automatic)
        source.reading.ids = ingest::last_number(comm_, records, source.reading.transpose) > 0
                                 ? recipe::Ids::number
                                 : recipe::Ids::file;
    }
  }

  /// A file that has none of the source's assertions may have its descriptions or attributes.
  /// `step` gets the format in which it had some.
  ingest::Removed remove_from(std::size_t s, recipe::Change& step) {
    std::vector<std::string> formats{step.files.format};
    for (const auto& [format, table] :
         {std::pair(recipe::descriptions_format, &Records::descriptions),
          {recipe::attributes_format, &Records::attributes}}) {
      if (step.files.format == "auto" && comm_.any((given[s].*table).size() > 0))
        formats.emplace_back(format);
    }
    std::optional<ingest::Removed> first_outcome;
    std::optional<ingest::Unreadable> first_refusal;
    for (const std::string& format : formats) {
      step.files.format = format;
      try {
        const ingest::Removed removed =
            ingest::remove_files(comm_, recipe.sources[s], step, recipe.symmetric, given[s]);
        if (removed.found > 0) return removed;
        if (!first_outcome) first_outcome = removed;
      } catch (const ingest::Unreadable& refusal) {
        if (!first_refusal) first_refusal.emplace(refusal);
      }
    }
    if (!first_outcome) throw ingest::Unreadable(first_refusal.value());
    return first_outcome.value();
  }

  /// Without a name, it is for every source that can read the file.
  void remove(const std::string& argument) {
    const auto [name, path] = recipe::split_source_argument(argument);
    if (!name.empty() && recipe.source_index(name) >= additions_.size())
      fail<UsageError>("source {} is new, so nothing can be removed from it yet", name);
    std::vector<ingest::Removed> outcomes;
    std::optional<InputError> first_refusal;
    for (std::size_t s = 0; s < additions_.size(); ++s) {
      if (!name.empty() && name != recipe.sources[s].name) continue;
      recipe::Change step{.removes = true, .files = additions_[s].files};
      step.files.paths = {path};
      try {
        outcomes.push_back(remove_from(s, step));
      } catch (const ingest::Unreadable& refusal) {
        if (!first_refusal) first_refusal.emplace(refusal);
        if (name.empty() && additions_.size() > 1)
          log::note(fmt::format("{}: nothing is removed, since {}", recipe.sources[s].name,
                                refusal.what()));
        continue;
      }
      changed += outcomes.back().found;
      if (outcomes.back().found > 0) record(s, std::move(step));
    }
    if (outcomes.empty() && first_refusal) throw InputError(*first_refusal);
    Index found = 0;
    for (const ingest::Removed& outcome : outcomes) found += outcome.found;
    if (found == 0)
      fail("nothing that --remove names in {} is in the model; check its spelling and --format",
           path);
    const Index missing = outcomes.front().found + outcomes.front().missing - found;
    if (missing > 0)
      log::warn(fmt::format("{}: {} not in the model", path,
                            counted(missing, "record is", "records are")));
  }

  void add(std::size_t s, const recipe::Change& step) {
    changed += ingest::add_files(comm_, recipe.sources[s], step, given[s]);
    record(s, step);
  }

  /// Every source loses what the verdicts contradict. They go to the source that is named, or to
  /// the heaviest, whose denials nothing outweighs; and to each that keeps its labels apart.
  void take_verdicts() {
    const auto [name, path] = recipe::split_source_argument(verdicts_);
    std::vector<std::size_t> sources;
    std::optional<std::size_t> keeper;
    for (std::size_t s = 0; s < given.size(); ++s) {
      const recipe::Source& source = recipe.sources[s];
      if (given[s].content != Content::assertions) continue;
      sources.push_back(s);
      const bool is_heavier = !keeper || source.weight > recipe.sources[*keeper].weight;
      if (name.empty() ? is_heavier && !recipe.is_bridged(source.name) : source.name == name)
        keeper = s;
    }
    if (sources.empty() || (!name.empty() && !keeper))
      fail<UsageError>(
          "--verdicts needs a source of assertions; `blendspace info` lists the names");
    for (const bool removes : {false, true}) {
      recipe::Change step{removes,
                          {.paths = {path}, .format = std::string(recipe::verdicts_format)}};
      for (const std::size_t s : sources) {
        if (!removes && s != keeper && !recipe.is_bridged(recipe.sources[s].name)) continue;
        const Index count = ingest::apply_verdicts(comm_, recipe, s, step, given[s]);
        changed += count;
        if (count > 0) record(s, step);
      }
    }
  }

  void require_records(std::size_t s) const {
    const bool has_cells = std::ranges::any_of(
        given[s].pieces, [](const Buffer<Record>& piece) { return !piece.empty(); });
    if (!comm_.any(has_cells || given[s].texts.size() > 0))
      fail("that would leave nothing of source {0}; use --remove {0}", recipe.sources[s].name);
  }

  void record(std::size_t s, recipe::Change step) {
    recipe::Source& source = recipe.sources[s];
    std::vector<std::string> skipped;
    comm_.agree([&] {
      if (comm_.is_root()) skipped = new_in_folders(source, summary_of(s).account, step);
    });
    std::ranges::copy(comm_.all_gather(skipped), std::back_inserter(source.reading.skipped));
    source.changes.push_back(std::move(step));
  }

  /// The step's files that the source's own folders have gained since they were read. A build would
  /// otherwise read them there as well.
  static std::vector<std::string> new_in_folders(const recipe::Source& source,
                                                 const model::ReadAccount& account,
                                                 const recipe::Change& step) {
    const auto normal = [](const std::string& file) {
      return fs::absolute(file).lexically_normal().string();
    };
    std::set<std::string> in_folders;
    for (const std::string& file : input::files_behind(source.reading.paths))
      in_folders.insert(normal(file));
    std::vector<std::string> found;
    for (const input::ShardFile& file : input::list_shards(step.reading(source.reading))) {
      const std::string path = normal(file.path);
      if (!in_folders.contains(path)) continue;
      // Shards are stored by the path that was given, which may have been relative.
      const auto old = std::ranges::find_if(account.shards, [&](const model::Shard& shard) {
        return path.ends_with("/" +
                              fs::path(shard.path).lexically_normal().relative_path().string());
      });
      if (old == account.shards.end()) found.push_back(path);
    }
    return found;
  }

  parallel::Comm comm_;
  const StoredSources& stored_;
  std::vector<recipe::Change> additions_;
  std::vector<std::vector<recipe::Change>> details_;
  std::string verdicts_;
};

}  // namespace

EditedRecords edit_records(parallel::Comm comm, const StoredSources& stored, UpdatePlan plan,
                           const UpdateJob& job) {
  Editor editor(comm, stored, std::move(plan), job);
  return {std::move(editor.recipe), std::move(editor.given), editor.changed};
}

}  // namespace blendspace::updating
