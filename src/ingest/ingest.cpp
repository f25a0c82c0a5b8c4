#include "ingest/ingest.hpp"

#include <algorithm>
#include <deque>
#include <filesystem>

#include "ingest/relabel.hpp"
#include "ingest/source_reader.hpp"
#include "labels/join.hpp"

namespace blendspace::ingest {
namespace {

using model::Content;
using recipe::Senses;

/// A file of two columns, with labels as they are written.
Records read_pairs(parallel::Comm comm, const std::string& path, Index max_bad_lines) {
  const recipe::Reading reading{
      .paths = {path}, .format = "cells", .senses = Senses::keep, .max_bad_lines = max_bad_lines};
  return SourceReader(comm, std::filesystem::path(path).filename(), reading).read(nullptr, false);
}

void name_ids(parallel::Comm comm, const recipe::Source& source, StringPairs names,
              Records& records) {
  const recipe::Reading& reading = source.reading;
  if (reading.names.empty()) return;
  std::error_code ignored;
  if (comm.any(std::filesystem::is_regular_file(reading.names, ignored))) {
    const Records pairs = read_pairs(comm, reading.names, reading.max_bad_lines);
    for (const Buffer<Record>& piece : pairs.pieces) {
      for (const Record& pair : piece)
        names.push_back(spelling_of(pairs.labels[pair.start], reading),
                        "0" + spelling_of(pairs.labels[pair.end], reading));
    }
  }
  if (apply_names(comm, records, names)) return;
  fail(
      "--names {} names nothing in source {}; give a predicate that it has, or a file of ids and "
      "names",
      reading.names, source.name);
}

void refuse_repeated_ids(parallel::Comm comm, const StringPairs& ids) {
  labels::join_by_key(
      comm, ids, {}, [](std::string_view id, std::span<const std::string_view> sources) {
        if (sources.size() == 1) return "";
        fail(
            "the document id '{}' is repeated in source {}{}; give each document an id of its own",
            id, sources.front(),
            sources.front() != sources.back() ? fmt::format(" and source {}", sources.back()) : "");
      });
}

void read_corpora(parallel::Comm comm, const recipe::Recipe& recipe,
                  std::deque<SourceReader>& readers, std::vector<Records>& read) {
  std::vector<const Records*> knowledge;
  std::size_t shards = 0;
  for (std::size_t s = 0; s < read.size(); ++s) {
    if (readers[s].content() == Content::assertions && !recipe.is_bridged(recipe.sources[s].name))
      knowledge.push_back(&read[s]);
    if (readers[s].content() == Content::documents) shards += readers[s].shard_count();
  }
  std::optional<ConceptStems> concepts;
  std::deque<TermCounter> counters;
  std::vector<Corpus> corpora;
  StringPairs ids;
  for (std::size_t s = 0; s < read.size(); ++s) {
    if (readers[s].content() != Content::documents) continue;
    if (!readers[s].has_text()) {
      read[s] = readers[s].read(nullptr, shards > 1);
      continue;
    }
    const recipe::Source& source = recipe.sources[s];
    model::Analysis analysis;
    comm.agree([&] { analysis = analysis_of(source.reading); });
    if (!concepts && !knowledge.empty()) concepts.emplace(comm, knowledge, analysis);
    counters.emplace_back(analysis, concepts ? &*concepts : nullptr);
    read[s] = readers[s].read(&counters.back(), shards > 1);
    read[s].analysis = analysis;
    corpora.push_back({&read[s], &counters.back()});
    const std::string prefix = recipe.is_bridged(source.name) ? source.name + ":" : "";
    for (std::size_t i = 0; i < readers[s].document_ids.size(); ++i)
      ids.push_back(prefix + std::string(readers[s].document_ids[i]), source.name);
  }
  if (corpora.empty()) return;
  refuse_repeated_ids(comm, ids);
  name_terms(comm, corpora, concepts ? &*concepts : nullptr);
}

void apply_senses(parallel::Comm comm, const recipe::Recipe& recipe, std::vector<Records>& read) {
  for (std::size_t s = 0; s < read.size(); ++s) {
    const Senses rule = recipe.sources[s].reading.senses;
    if (read[s].content != Content::assertions || rule == Senses::merge ||
        !comm.any(read[s].senses.size() > 0))
      continue;
    if (rule == Senses::bridge) link_senses(comm, read[s]);
    for (Records& other : read) {
      const bool takes_part =
          rule == Senses::spread && &other != &read[s] && other.content == Content::assertions;
      if (takes_part) spread_over_senses(comm, read[s].senses, other);
    }
  }
}

}  // namespace

std::vector<Records> read_sources(parallel::Comm comm, const recipe::Recipe& recipe) {
  // All paths are checked before any long read.
  std::deque<SourceReader> readers;
  for (const recipe::Source& source : recipe.sources)
    readers.emplace_back(comm, source.name, source.reading);
  std::vector<Records> read(readers.size());
  // Knowledge comes first, so that the terms of text can meet its concepts.
  for (std::size_t s = 0; s < read.size(); ++s) {
    if (readers[s].content() == Content::documents) continue;
    read[s] = readers[s].read(nullptr, readers[s].shard_count() > 1);
    name_ids(comm, recipe.sources[s], std::move(readers[s].names), read[s]);
    if (!recipe.sources[s].reading.words || read[s].content != Content::assertions) continue;
    model::Analysis analysis;
    comm.agree([&] { analysis = analysis_of(recipe.sources[s].reading); });
    link_words(comm, read[s], analysis.stopwords);
  }
  read_corpora(comm, recipe, readers, read);
  apply_senses(comm, recipe, read);
  return read;
}

Records read_bridge(parallel::Comm comm, const std::string& path, const recipe::Reading& from,
                    const recipe::Reading& to) {
  Records links = read_pairs(comm, path, from.max_bad_lines);
  const StringTable written = std::exchange(links.labels, {});
  for (const recipe::Reading* side : {&from, &to}) {
    for (std::size_t i = 0; i < written.size(); ++i)
      links.labels.push_back(spelling_of(written[i], *side));
  }
  for (Buffer<Record>& piece : links.pieces) {
    for (Record& link : piece) link.end += written.size();
  }
  return links;
}

std::vector<model::Shard> identify_shards(parallel::Comm comm, const recipe::Reading& reading) {
  return identify(comm, list_shards(comm, reading));
}

}  // namespace blendspace::ingest
