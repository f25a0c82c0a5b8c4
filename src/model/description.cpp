#include "model/description.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/error.hpp"
#include "model/older/gaps.hpp"

namespace blendspace::model {

NLOHMANN_JSON_SERIALIZE_ENUM(Content, {{Content::assertions, "assertions"},
                                       {Content::cells, "cells"},
                                       {Content::documents, "documents"}})
NLOHMANN_JSON_SERIALIZE_ENUM(BlockRole, {{BlockRole::source, "source"},
                                         {BlockRole::neighbours, "neighbours"},
                                         {BlockRole::bridge, "bridge"},
                                         {BlockRole::descriptions, "descriptions"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Transform,
                             {{Transform::identity, "identity"}, {Transform::log1p, "log1p"}})

// A missing key takes its default, so that keys can be added without a new format version.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Shard, path, bytes, hash, format, name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ReadAccount, shards, lines, used, filtered, refused,
                                                removals, numbered, relation_map_hash)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Analysis, stem, stopwords, keeps_signs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SourceSummary, name, content, account, analysis,
                                                weight, apart, transposed, labels, shared_labels,
                                                description_analysis)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(BlockSummary, name, role, transform, weight, cells)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Phase, name, seconds, peak_memory, mean_peak_memory,
                                                bytes_sent, most_bytes_sent, bytes_between_nodes,
                                                reductions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Description, rows, columns, nonzeros, ranks, solver,
                                                iterations, resumed_at, updates, lacks_history,
                                                sources, blocks, phases, figures, notes)

int source_keeping(std::string_view label, std::span<const SourceSummary> sources) {
  const auto found = std::ranges::find_if(sources, [&](const SourceSummary& source) {
    return source.apart && label.starts_with(source.name) &&
           label.substr(source.name.size()).starts_with(':');
  });
  return found != sources.end() ? static_cast<int>(found - sources.begin()) : -1;
}

std::string to_json(const Description& description) {
  // A file name need not be UTF-8.
  return nlohmann::json(description).dump(1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Description description_from_json(std::string_view json) {
  try {
    auto description = nlohmann::json::parse(json).get<Description>();
    older::complete(description);
    return description;
  } catch (const nlohmann::json::exception& error) {
    fail("the model's description is damaged ({}); build the model again", error.what());
  }
}

}  // namespace blendspace::model
