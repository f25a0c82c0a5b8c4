#include "evaluate/triples.hpp"

#include <unordered_map>

#include "core/error.hpp"
#include "input/shard_reader.hpp"

namespace blendspace::evaluate {

namespace {

struct WrittenSink : input::TripleSink {
  void assertion(std::string_view start, std::string_view relation, std::string_view end,
                 double weight, std::string_view /*language*/) override {
    triples.push_back({std::string(start), std::string(relation), std::string(end), weight});
  }
  std::vector<WrittenTriple> triples;
};

}  // namespace

std::vector<WrittenTriple> read_triples(const std::string& path) {
  WrittenSink sink;
  input::read_alone({.paths = {path}}, sink);
  if (sink.triples.empty()) fail("{} has no triples; check the path", path);
  return std::move(sink.triples);
}

std::vector<FoundTriple> look_up(const query::Session& session,
                                 std::span<const WrittenTriple> written) {
  std::unordered_map<std::string_view, query::Item> found;
  const auto find = [&](std::string_view text) {
    const auto [known, is_new] = found.try_emplace(text);
    return is_new ? known->second = session.find(text) : known->second;
  };
  std::vector<FoundTriple> triples;
  triples.reserve(written.size());
  for (const auto& [start, relation, end, value] : written)
    triples.push_back({find(start), session.lexicon.find_relation(relation), find(end), value});
  return triples;
}

bool is_held(const query::Session& session, const FoundTriple& triple) {
  return triple.is_whole() &&
         session.known_graph().finding(triple.numbers()) != model::Finding::unknown;
}

}  // namespace blendspace::evaluate
