#include <algorithm>

#include "core/log.hpp"
#include "core/sorted.hpp"
#include "core/strings.hpp"
#include "ingest/details.hpp"
#include "ingest/ingest.hpp"
#include "ingest/names.hpp"
#include "ingest/same.hpp"
#include "ingest/terms.hpp"
#include "model/schema.hpp"
#include "parallel/join.hpp"
#include "text/fields.hpp"

namespace blendspace::ingest {
namespace {

/// Collective. Adds `phrase HasWord word` for each word of each label that has several, stop words
/// apart.
void link_words(parallel::Comm comm, Records& records, const std::vector<std::string>& stopwords) {
  StringPairs pairs;
  for (std::size_t i = 0; i < records.labels.size(); ++i) {
    const std::vector<std::string_view> words = words_of(records.labels[i]);
    for (const std::string_view word : words) {
      if (words.size() > 1 && std::ranges::count(stopwords, word) == 0)
        pairs.push_back(records.labels[i], word);
    }
  }
  assert_once(comm, pairs, "HasWord", records);
}

/// Collective. Repeats each assertion of `records` for every sense of its start, and of its end.
void spread_over_senses(parallel::Comm comm, const StringPairs& senses, Records& records) {
  const StringTable lists = parallel::join_by_key(
      comm, senses, records.labels, [](std::string_view /*word*/, Values values) {
        std::vector<std::string> distinct(values.begin(), values.end());
        erase_repeats(distinct);
        return join(distinct, "\t");
      });
  std::vector<LocalIndex> starts{static_cast<LocalIndex>(lists.size())};
  for (std::size_t i = 0; i < lists.size(); ++i) {
    for (const std::string& sense :
         lists[i].empty() ? std::vector<std::string>() : split(lists[i], '\t'))
      records.add_label(sense);
    starts.push_back(records.labels.size());
  }
  Records spread;
  for (const Buffer<Record>& piece : records.pieces) {
    for (const Record& r : piece) {
      for (LocalIndex sense = starts[r.start]; sense < starts[r.start + 1]; ++sense)
        spread.add({sense, r.relation, r.end, r.weight});
      for (LocalIndex sense = starts[r.end]; sense < starts[r.end + 1]; ++sense)
        spread.add({r.start, r.relation, sense, r.weight});
    }
  }
  std::ranges::move(spread.pieces, std::back_inserter(records.pieces));
}

using model::Content;
using recipe::Senses;

/// Of the senses that labels spell out, those count whose label some record still has.
void gather_senses(parallel::Comm comm, Records& records) {
  StringPairs spelt = std::exchange(records.spelt_senses, {});
  const std::vector<bool> is_used = parallel::are_among(comm, records.labels, spelt.values);
  spelt.keep_if([&](std::size_t i) { return is_used[i]; });
  records.senses.append(spelt);
}

void tell_namesakes_apart(parallel::Comm comm, const recipe::Recipe& recipe,
                          std::vector<Records>& sources) {
  std::vector<LabelSet> labels;
  std::vector<LabelSet> relations;
  for (std::size_t s = 0; s < sources.size(); ++s) {
    if (sources[s].content == Content::documents) continue;
    const bool folds = recipe.sources[s].reading.labels == recipe::Labels::fold;
    const bool is_apart = recipe.is_bridged(recipe.sources[s].name);
    labels.insert(labels.end(), {{&sources[s].labels, s, folds, is_apart},
                                 {&sources[s].names.keys, s, folds, is_apart},
                                 {&sources[s].ids.keys, s, folds, is_apart}});
    for (const auto table : detail_tables)
      labels.push_back({&(sources[s].*table).keys, s, folds, is_apart});
    if (!sources[s].is_final) relations.push_back({&sources[s].relations, s, folds});
  }
  resolve_relations(comm, relations);
  if (const std::string example = resolve_labels(comm, labels); !example.empty())
    log::warn(
        fmt::format("some things that differ have the same text, so their labels say which they "
                    "are, as '{}' does; --language chooses the home language, and --blank-nodes "
                    "source joins the shards of one RDF document",
                    example));
}

void refuse_repeated_ids(parallel::Comm comm, const recipe::Recipe& recipe,
                         const std::vector<Records>& sources) {
  StringPairs ids;
  for (std::size_t s = 0; s < sources.size(); ++s) {
    const Records& records = sources[s];
    const std::string& name = recipe.sources[s].name;
    if (records.content != Content::documents) continue;
    const std::string prefix = recipe.is_bridged(name) ? name + ":" : "";
    for (std::size_t d = 0; d < records.texts.size(); ++d)
      ids.push_back(prefix + std::string(records.texts.keys[d]), name);
  }
  parallel::for_each_key(comm, ids, [](std::string_view id, Values names) {
    if (names.size() == 1) return;
    fail(
        "the document id '{}' is repeated in source {}{}; give each document an id of its own, or "
        "in an update --remove the old one",
        id, names.front(),
        names.front() != names.back() ? fmt::format(" and source {}", names.back()) : "");
  });
}

void derive_terms(parallel::Comm comm, const recipe::Recipe& recipe,
                  std::vector<Records>& sources) {
  std::vector<Records*> corpora;
  std::vector<const Records*> knowledge;
  for (std::size_t s = 0; s < sources.size(); ++s) {
    if (sources[s].has_text() && !sources[s].is_final) corpora.push_back(&sources[s]);
    if (sources[s].content == Content::assertions && !recipe.is_bridged(recipe.sources[s].name))
      knowledge.push_back(&sources[s]);
  }
  if (corpora.empty()) return;
  refuse_repeated_ids(comm, recipe, sources);
  if (recipe.has_topics()) corpora.front()->phrases = find_phrases(comm, corpora);
  count_terms(comm, corpora, knowledge);
}

void derive_senses(parallel::Comm comm, const recipe::Recipe& recipe,
                   std::vector<Records>& sources) {
  for (std::size_t s = 0; s < sources.size(); ++s) {
    const Senses rule = recipe.sources[s].reading.senses;
    if (sources[s].content != Content::assertions || !comm.any(sources[s].senses.size() > 0))
      continue;
    if (rule == Senses::bridge) assert_once(comm, sources[s].senses, "HasSense", sources[s]);
    for (Records& other : sources) {
      if (rule == Senses::spread && &other != &sources[s] && other.content == Content::assertions &&
          !other.is_final)
        spread_over_senses(comm, sources[s].senses, other);
    }
  }
}

}  // namespace

bool options_alter(const recipe::Recipe& recipe, std::size_t source, Content content,
                   bool has_text) {
  const recipe::Source& own = recipe.sources[source];
  if (has_text || own.min_degree > 0 || own.max_share < 1) return true;
  if (content != Content::documents && !own.reading.names.empty()) return true;
  const auto spreads = [](const recipe::Source& each) {
    return each.reading.senses == Senses::spread;
  };
  return content == Content::assertions &&
         (own.reading.words || !recipe.symmetric.empty() || own.reading.senses != Senses::merge ||
          std::ranges::any_of(recipe.sources, spreads));
}

void derive(parallel::Comm comm, const recipe::Recipe& recipe, std::vector<Records>& sources) {
  const auto for_each_labelled = [&](auto visit) {
    for (std::size_t s = 0; s < sources.size(); ++s) {
      if (sources[s].content != Content::documents && !sources[s].is_final)
        visit(recipe.sources[s], sources[s]);
    }
  };
  for_each_labelled([&](const recipe::Source& source, Records& records) {
    if (source.reading.senses != Senses::merge) gather_senses(comm, records);
    gather_names(comm, source.reading, records);
  });
  share_out_details(comm, recipe, sources);
  std::vector<StringTable> whole_relations;
  whole_relations.reserve(sources.size());
  for (const Records& records : sources) whole_relations.push_back(records.relations);
  tell_namesakes_apart(comm, recipe, sources);
  for_each_labelled([&](const recipe::Source& source, Records& records) {
    // Some formats have names without being asked for them.
    const bool is_named = comm.any(records.names.size() > 0) && apply_names(comm, records);
    if (!is_named && !source.reading.names.empty() && records.account.removals.empty())
      fail(
          "--names {} names nothing in source {}; give a predicate that it has, or a file of ids "
          "and names",
          source.reading.names, source.name);
    const StringTable& whole = whole_relations[&records - sources.data()];
    for (std::size_t r = 0; r < whole.size(); ++r) {
      if (whole[r] != records.relations[r] && text::is_absolute_iri(whole[r]))
        records.ids.push_back(model::schema::relation_key(std::string(records.relations[r])),
                              whole[r]);
    }
  });
  merge_the_same(comm, recipe, sources);
  for_each_labelled([&](const recipe::Source& source, Records& records) {
    if (!source.reading.words || records.content != Content::assertions) return;
    model::Analysis analysis;
    comm.agree([&] { analysis = analysis_of(source.reading); });
    link_words(comm, records, analysis.stopwords);
  });
  derive_terms(comm, recipe, sources);
  derive_senses(comm, recipe, sources);
}

}  // namespace blendspace::ingest
