#include "pipeline/stored_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "ingest/terms.hpp"
#include "model/older/gaps.hpp"
#include "model/packed_text.hpp"
#include "model/schema.hpp"
#include "parallel/partition.hpp"
#include "pipeline/pairs.hpp"
#include "store/scratch.hpp"

namespace blendspace::pipeline {
namespace {

using ingest::PhraseCounts;
using ingest::Records;

/// `documents` and `holders`.
constexpr Index counts_per_phrase = 2;

/// Collective.
bool must_drop_word_order(parallel::Comm comm, const store::Reader& stored,
                          const recipe::Recipe& recipe) {
  bool has_order = false;
  comm.agree([&] { has_order = model::older::has_unasked_word_order(stored.file(), recipe); });
  return has_order;
}

/// Collective. Finds what needs the order of words, while that is still known.
void use_word_order(parallel::Comm comm, const parallel::ArraySource& stored,
                    const recipe::Recipe& recipe, const model::Description& description,
                    std::vector<Records>& texts, SideTables& loaded) {
  std::vector<Records*> corpora;
  std::deque<Records> assertions;
  std::vector<const Records*> knowledge;
  for (std::size_t s = 0; s < texts.size(); ++s) {
    const model::SourceSummary& summary = description.sources[s];
    if (texts[s].has_text()) corpora.push_back(&texts[s]);
    if (summary.content == model::Content::assertions && !summary.apart)
      knowledge.push_back(&assertions.emplace_back(records_in(comm, stored, s, summary, "")));
  }
  if (corpora.empty()) return;
  if (recipe.has_topics()) loaded.phrases = find_phrases(comm, corpora);
  if (!knowledge.empty()) count_terms(comm, corpora, knowledge);
  for (GivenRecords& given : loaded.given) given.take_found_concepts(texts);
}

}  // namespace

void save_kept_text(parallel::ArraySink& sink, std::size_t source, const StringPairs& originals) {
  const StringPairs sorted = sorted_pairs(sink.comm(), originals, KeptPairs::first_of_key);
  const StringTable& documents = sorted.values;
  StringTable blocks;
  Buffer<std::uint64_t> block_offsets{0};
  sink.comm().agree([&] {
    for (std::size_t d = 1; d <= documents.size(); ++d) {
      const std::size_t bytes = documents.offsets[d] - block_offsets.back();
      if (bytes < model::text_block_bytes && d < documents.size()) continue;
      blocks.push_back(model::packed({documents.bytes.data() + block_offsets.back(), bytes}));
      block_offsets.push_back(documents.offsets[d]);
    }
  });
  const model::schema::TextPaths paths(source);
  sink.write_strings(paths.ids, sorted.keys);
  sink.write_offsets(paths.offsets, documents.offsets);
  sink.write_strings(paths.blocks, blocks);
  sink.write_offsets(paths.block_offsets, block_offsets);
}

StringPairs load_kept_text(parallel::Comm comm, const model::File& stored, std::size_t source) {
  StringPairs originals;
  comm.agree([&] {
    if (!stored.has(model::schema::TextPaths(source).group)) return;
    model::PackedText text(stored, source);
    const model::Strings ids = text.ids();
    const auto share = parallel::Partition::even(comm, ids.size());
    for (Index d = share.begin(); d < share.end(); ++d)
      originals.push_back(ids[d], text.document(d));
  });
  return originals;
}

void save_phrases(parallel::ArraySink& sink, const StringPairs& phrases) {
  if (!sink.comm().any(phrases.size() > 0)) return;
  const StringPairs sorted = sorted_pairs(sink.comm(), phrases, KeptPairs::first_of_key);
  StringTable labels;
  std::vector<Index> documents;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const PhraseCounts phrase = PhraseCounts::parse(sorted.values[i]);
    labels.push_back(fmt::format("{}\t{}", phrase.occurrences, phrase.spelling));
    documents.insert(documents.end(), {phrase.documents, phrase.holders});
  }
  const model::schema::Pairs paths(model::schema::phrases);
  sink.write_strings(paths.keys, sorted.keys);
  sink.write_strings(paths.labels, labels);
  sink.write(model::schema::phrase_documents, documents, counts_per_phrase);
}

StringPairs load_phrases(parallel::Comm comm, const store::Reader& stored) {
  const StringPairs listed = load_pairs(comm, stored, model::schema::phrases);
  StringPairs phrases;
  comm.agree([&] {
    const std::string path = model::schema::phrase_documents;
    if (!stored.has(path)) return;
    const auto share = parallel::Partition::even(comm, stored.rows(path));
    const Buffer<Index> counts = stored.read<Index>(path, share.begin(), share.size());
    for (std::size_t i = 0; i < listed.size(); ++i) {
      PhraseCounts phrase = PhraseCounts::parse(listed.values[i]);
      phrase.documents = counts.at(counts_per_phrase * i);
      phrase.holders = counts.at(counts_per_phrase * i + 1);
      phrases.push_back(listed.keys[i], phrase.text());
    }
  });
  return phrases;
}

void load_given_and_phrases(parallel::Comm comm, const store::Reader& stored,
                            const recipe::Recipe& recipe, const model::Description& description,
                            SideTables& loaded) {
  const bool drops_order = must_drop_word_order(comm, stored, recipe);
  loaded.phrases = load_phrases(comm, stored);
  std::vector<Records> texts(recipe.sources.size());
  for (std::size_t s = 0; s < recipe.sources.size(); ++s) {
    bool is_stored = false;
    comm.agree([&] { is_stored = stored.has(model::schema::given(s)); });
    if (!is_stored) continue;
    Records records = GivenRecords::load(comm, stored, s, description.sources[s]);
    if (drops_order && records.has_text()) texts[s] = records;
    loaded.given.emplace_back(comm, s, std::move(records), recipe.sources[s].reading);
  }
  if (drops_order) use_word_order(comm, stored, recipe, description, texts, loaded);
}

void copy_without_word_order(const store::Reader& from, parallel::ArraySink& to,
                             const recipe::Recipe& recipe, const model::Description& description,
                             const std::function<bool(const std::string&)>& wanted) {
  if (!must_drop_word_order(to.comm(), from, recipe)) return copy_datasets(from, to, wanted);
  std::vector<std::string> rewritten{model::schema::phrases, model::schema::kept_text};
  for (std::size_t s = 0; s < recipe.sources.size(); ++s)
    rewritten.push_back(model::schema::given(s));
  copy_datasets(from, to, [&](const std::string& path) {
    return wanted(path) && std::ranges::none_of(rewritten, [&](const std::string& group) {
             return path.starts_with(group + "/");
           });
  });
  SideTables loaded;
  load_given_and_phrases(to.comm(), from, recipe, description, loaded);
  for (const GivenRecords& given : loaded.given) given.save(to);
  save_phrases(to, loaded.phrases);
}

}  // namespace blendspace::pipeline
