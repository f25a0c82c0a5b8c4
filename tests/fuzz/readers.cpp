// A libFuzzer target for every reader. The first byte chooses the format, and the rest is the file.
#include "core/error.hpp"
#include "core/log.hpp"
#include "ingest/collector.hpp"
#include "input/shard_reader.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace blendspace;
  constexpr std::array formats{
      "auto",   "triples", "cells", "table",  "documents",   "jsonl", "conceptnet", "ntriples",
      "turtle", "wordnet", "mtx",   "lines",  "ldac",        "uci",   "openke",     "edges",
      "neo4j",  "obo",     "gaf",   "rdfxml", "sparql-json", "links"};
  if (size == 0) return 0;
  log::silence(true);
  const std::string path =
      std::filesystem::temp_directory_path() / fmt::format("data.{}", getpid());
  std::ofstream(path, std::ios::binary)
      .write(reinterpret_cast<const char*>(data) + 1, static_cast<std::streamsize>(size) - 1);
  const recipe::Reading reading{.paths = {path}, .format = formats[data[0] % formats.size()]};
  try {
    const input::ShardFile file{path, path, static_cast<Index>(size) - 1};
    const input::OpenShard shard(file, reading, {}, true);
    // A header may rightly declare more empty rows than a fuzzer has time for.
    if (!shard.parser ||
        std::max(shard.parser->declared_rows, shard.parser->declared_columns) > 10'000)
      return 0;
    ingest::Collector collector(
        reading, shard.parser->content,
        shard.parser->has_text ? ingest::analysis_of(reading) : model::Analysis());
    walk(file, {}, *shard.parser, collector, {[](const std::string& /*complaint*/) {}});
    collector.finish();
  } catch (const Error&) {
    // A refusal is a right answer.
  }
  return 0;
}
