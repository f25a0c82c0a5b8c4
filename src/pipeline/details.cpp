#include "ingest/details.hpp"
#include "core/error.hpp"
#include "ingest/terms.hpp"
#include "parallel/join.hpp"
#include "pipeline/prepared.hpp"

namespace blendspace::pipeline {
namespace {

using ingest::Records;

struct DetailCounts {
  Index details = 0;
  Index concepts = 0;
  /// The concepts that are not among the labels.
  Index unnamed = 0;
};

DetailCounts count_details(parallel::Comm comm, const StringPairs& details,
                           const StringTable& labels) {
  const StringPairs distinct = sorted_pairs(comm, details, KeptPairs::all_distinct);
  const std::vector<bool> is_named = parallel::are_among(comm, labels, distinct.keys);
  DetailCounts counts{static_cast<Index>(distinct.size())};
  for (std::size_t i = 0; i < distinct.size(); ++i) {
    if (i > 0 && distinct.keys[i] == distinct.keys[i - 1]) continue;
    ++counts.concepts;
    counts.unnamed += is_named[i] ? 0 : 1;
  }
  return {comm.sum(counts.details), comm.sum(counts.concepts), comm.sum(counts.unnamed)};
}

/// Local. Those that some record uses, as the model spells them.
StringTable labels_in_use(const std::vector<Records>& sources, const Loaded& loaded) {
  StringTable labels;
  for (std::size_t s = 0; s < sources.size(); ++s) {
    std::vector<bool> is_used(sources[s].labels.size(), false);
    sources[s].for_each(
        [&](const Record& record) { is_used[record.start] = is_used[record.end] = true; });
    const std::string prefix = loaded.sources[s].prefix();
    for (std::size_t i = 0; i < is_used.size(); ++i) {
      if (is_used[i]) labels.push_back(prefix + std::string(sources[s].labels[i]));
    }
  }
  return labels;
}

void account_for_details(parallel::Comm comm, StringTable labels, Loaded& loaded) {
  if (const DetailCounts found = count_details(comm, loaded.tables.descriptions, labels);
      found.details > 0) {
    loaded.figures.insert({{"descriptions", found.details},
                           {"described", found.concepts},
                           {"described_only", found.unnamed}});
    log::note(fmt::format("{} of {}; nothing else names {} of those",
                          counted(found.details, "description"), counted(found.concepts, "concept"),
                          with_commas(found.unnamed)));
    if (found.unnamed == found.concepts)
      log::warn(
          "no described concept is in any assertion; check that the descriptions spell their "
          "labels as the sources do, or try --labels fold");
  }
  labels.append(loaded.tables.descriptions.keys);
  const DetailCounts found = count_details(comm, loaded.tables.attributes, labels);
  if (found.details == 0) return;
  loaded.figures["attributes"] = static_cast<double>(found.details);
  log::note(fmt::format("{} of {}", counted(found.details, "attribute"),
                        counted(found.concepts, "concept")));
  if (found.unnamed > 0)
    log::warn(fmt::format(
        "{} attributes and no assertion or description, so those numbers are kept but not used",
        counted(found.unnamed, "label has", "labels have")));
}

void require_room_for_descriptions(const recipe::Recipe& recipe) {
  if (recipe.method != recipe::Method::svd && recipe.method != recipe::Method::cmf)
    fail<UsageError>("descriptions are blended by --method svd or cmf; choose one of those");
  const bool is_transposed =
      recipe.bridge_layout == recipe::BridgeLayout::transposed ||
      (recipe.classic && recipe.bridge_layout == recipe::BridgeLayout::automatic);
  if (!recipe.bridges.empty() && is_transposed)
    fail<UsageError>("the transposed layout cannot hold descriptions; add --bridge-layout normal");
}

}  // namespace

std::vector<blend::LooseBlock> load_details(parallel::Comm comm, const recipe::Recipe& recipe,
                                            std::vector<Records>& sources, Loaded& loaded) {
  std::vector<blend::LooseBlock> blocks;
  for (std::size_t s = 0; s < sources.size(); ++s) {
    model::SourceSummary& summary = loaded.sources[s];
    const auto take = [&](StringPairs& details) {
      StringPairs prefixed{.values = std::move(details.values)};
      append_prefixed(prefixed.keys, summary.prefix(), details.keys);
      details = {};
      return prefixed;
    };
    loaded.tables.attributes.append(take(sources[s].attributes));
    if (!comm.any(sources[s].descriptions.size() > 0)) continue;
    require_room_for_descriptions(recipe);
    comm.agree(
        [&] { summary.description_analysis = ingest::analysis_of(recipe.sources[s].reading); });
    const StringPairs descriptions = take(sources[s].descriptions);
    loaded.tables.descriptions.append(descriptions);
    blocks.push_back(loose_block(ingest::description_cells(comm, descriptions), "", {}, false));
    blocks.back().summary = {.name = summary.name, .role = model::BlockRole::descriptions};
  }
  if (comm.any(loaded.tables.descriptions.size() + loaded.tables.attributes.size() > 0))
    account_for_details(comm, labels_in_use(sources, loaded), loaded);
  return blocks;
}

}  // namespace blendspace::pipeline
