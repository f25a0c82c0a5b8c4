#include <fmt/core.h>

#include "blend/steps.hpp"
#include "core/log.hpp"

namespace blendspace::blend {
namespace {

/// Below this share of the smaller source's labels, a blend is little more than its parts.
constexpr double least_useful_overlap = 0.02;

bool shares_columns(const Blend& blend, std::size_t s, std::size_t sources) {
  const auto& keys = blend.blocks[s].keys;
  Index shared = 0;
  for (std::size_t other = 0; other < sources; ++other) {
    if (other == s) continue;
    shared += std::ranges::count_if(keys, [&](ColumnKey key) {
      return std::ranges::binary_search(blend.blocks[other].keys, key);
    });
  }
  return blend.comm.sum(shared) > least_useful_overlap * blend.comm.sum(std::ssize(keys));
}

bool meets_another(std::span<const model::SourceSummary> sources, std::size_t s) {
  for (std::size_t other = 0; other < sources.size(); ++other) {
    const Index fewer = std::min(sources[s].labels, sources[other].labels);
    if (other != s && sources[s].shared_labels[other] > least_useful_overlap * fewer) return true;
  }
  return false;
}

}  // namespace

void measure_overlap(const Blend& blend, model::Description& description) {
  std::vector<model::SourceSummary>& sources = description.sources;
  std::vector<Buffer<std::uint8_t>> has;
  for (std::size_t s = 0; s < sources.size(); ++s) has.push_back(rows_of(blend, blend.blocks[s]));

  std::vector<Index> with_any_other(sources.size(), 0);
  for (model::SourceSummary& source : sources) source.shared_labels.assign(sources.size(), 0);
  std::vector<std::size_t> holders;
  for (std::size_t i = blend.first_owned; i < blend.first_owned + blend.owned_count(); ++i) {
    holders.clear();
    for (std::size_t s = 0; s < sources.size(); ++s) {
      if (has[s][i] != 0) holders.push_back(s);
    }
    for (const std::size_t s : holders) {
      for (const std::size_t other : holders) ++sources[s].shared_labels[other];
      with_any_other[s] += holders.size() > 1 ? 1 : 0;
    }
  }
  blend.comm.reduce_in_place(with_any_other);
  for (std::size_t s = 0; s < sources.size(); ++s) {
    blend.comm.reduce_in_place(sources[s].shared_labels);
    sources[s].labels = sources[s].shared_labels[s];
  }

  for (std::size_t s = 0; s < sources.size() && sources.size() > 1; ++s) {
    if (sources[s].apart) continue;
    const std::string overlap =
        fmt::format("{}: overlap of {} of its {} labels ({:.1f}%) with the other sources",
                    sources[s].name, with_commas(with_any_other[s]), with_commas(sources[s].labels),
                    100.0 * with_any_other[s] / std::max<Index>(1, sources[s].labels));
    if (meets_another(sources, s) || shares_columns(blend, s, sources.size())) {
      log::note(overlap);
      continue;
    }
    log::warn(overlap +
              ", so it will hardly blend; if they spell the same things differently, try "
              "--labels fold, --names or --bridge");
    description.notes.push_back(overlap);
  }
}

}  // namespace blendspace::blend
