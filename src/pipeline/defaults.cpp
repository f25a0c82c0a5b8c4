#include "pipeline/defaults.hpp"

#include "core/error.hpp"
#include "methods/method.hpp"

namespace blendspace::pipeline {
namespace {

using recipe::Normalize;

Normalize default_normalization(const recipe::Recipe& recipe, model::Content content) {
  if (methods::method_for(recipe.method).takes_counts) return Normalize::none;
  if (content == model::Content::documents) return Normalize::logentropy;
  if (recipe.method == recipe::Method::pca) return Normalize::none;
  if (recipe.classic) return Normalize::both;
  return content == model::Content::assertions ? Normalize::sums : Normalize::none;
}

void resolve_layout(recipe::Recipe& recipe) {
  using recipe::BridgeLayout;
  const bool can_share = std::ranges::all_of(recipe.bridges, [&](const recipe::Bridge& bridge) {
    return recipe.sources[recipe.source_index(bridge.from)].neighbours > 0 &&
           recipe.sources[recipe.source_index(bridge.to)].neighbours > 0;
  });
  if (recipe.bridge_layout == BridgeLayout::automatic) {
    recipe.bridge_layout = can_share        ? BridgeLayout::shared
                           : recipe.classic ? BridgeLayout::transposed
                                            : BridgeLayout::normal;
  }
  if (recipe.bridge_layout == BridgeLayout::shared && !can_share) {
    fail<UsageError>(
        "--bridge-layout shared needs assertions with neighbour columns on both sides; "
        "add --neighbours 1, or choose another layout");
  }
}

}  // namespace

void validate(const recipe::Recipe& recipe) {
  if (recipe.sources.empty()) {
    fail<UsageError>(
        "name at least one source, as in `blendspace build cn=conceptnet/ -o model.h5`");
  }
  for (const recipe::Source& source : recipe.sources) {
    if (!source.reading.paths.empty()) continue;
    fail<UsageError>("source {0} has no path; add {0}=PATH to the command", source.name);
  }
  if (std::ranges::all_of(recipe.sources, [](const auto& source) { return source.weight == 0; })) {
    fail<UsageError>("every source has weight 0; give one a --weight above 0");
  }
  if (recipe.tolerance >= 1 || recipe.tolerance < 1e-14) {
    fail<UsageError>("--tol takes a number from 1e-14 up to 1, such as 1e-4, not {}",
                     recipe.tolerance);
  }
  // A token's topic is stored in 16 bits.
  constexpr Index most_topics = 65535;
  const bool takes_counts = methods::method_for(recipe.method).takes_counts;
  if (takes_counts && recipe.rank > most_topics)
    fail<UsageError>("a topic model has at most {} topics; lower -k", most_topics);
  if (recipe.topics.temper < 0.1)
    fail<UsageError>("--temper takes a number from 0.1 to 1, such as 0.85");
  if (takes_counts && !recipe.align_to.empty())
    fail<UsageError>("topics cannot be rotated; leave out --align-to");
  if (recipe.depth && !recipe.has_ontology_file())
    fail<UsageError>("--depth needs the levels of an --ontology FILE");
  if (!recipe.train.empty() && !recipe.takes_labels())
    fail<UsageError>("--train needs categories; leave out --ontology none");
  if (!recipe.train.empty()) recipe.source_index(recipe.train);
  if (!recipe.memory_per_rank.empty()) recipe::parse_bytes(recipe.memory_per_rank);
  // A label's source is stored in one byte.
  constexpr std::size_t most_bridged_sources = 255;
  if (!recipe.bridges.empty() && recipe.sources.size() > most_bridged_sources) {
    fail<UsageError>("a build with bridges takes at most {} sources", most_bridged_sources);
  }
  for (const recipe::Bridge& bridge : recipe.bridges) {
    if (recipe.source_index(bridge.from) == recipe.source_index(bridge.to)) {
      fail<UsageError>("the bridge {} needs two different sources", bridge.name());
    }
    if (bridge.path.empty()) fail<UsageError>("add --bridge {}=PATH", bridge.name());
  }
}

double default_neighbours(const recipe::Recipe& recipe) {
  return recipe.classic || methods::method_for(recipe.method).takes_counts ||
                 recipe.method == recipe::Method::pca
             ? 0
             : 1.2;
}

void resolve_defaults(recipe::Recipe& recipe, std::span<const model::SourceSummary> sources) {
  const bool takes_counts = methods::method_for(recipe.method).takes_counts;
  const bool collective = recipe.method == recipe::Method::cmf;

  for (std::size_t s = 0; s < sources.size(); ++s) {
    recipe::Source& source = recipe.sources[s];
    if (source.normalize == Normalize::automatic) {
      source.normalize = default_normalization(recipe, sources[s].content);
    }
    if (sources[s].content != model::Content::assertions) source.neighbours = 0;
    source.neighbours = source.neighbours.value_or(default_neighbours(recipe));
    if (collective)
      source.loss.unobserved = source.loss.unobserved.value_or(recipe.classic ? 1 : 0.1);
  }
  if (collective) {
    recipe.collective.regularization =
        recipe.collective.regularization.value_or(recipe.classic ? 0 : 0.3);
    recipe.collective.tie = recipe.collective.tie.value_or(recipe.classic ? 0 : 0.3);
  }
  if (takes_counts) recipe.balance = recipe::Balance::none;
  if (!recipe.bridges.empty()) resolve_layout(recipe);
}

}  // namespace blendspace::pipeline
