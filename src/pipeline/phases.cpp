#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>

#include "pipeline/prepared.hpp"

namespace blendspace::pipeline {
namespace {

Index peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return Index{usage.ru_maxrss} * 1024;
}

}  // namespace

model::Phase& Phases::phase(const std::string& name) {
  const auto found = std::ranges::find(phases_, name, &model::Phase::name);
  return found != phases_.end() ? *found : phases_.emplace_back(model::Phase{.name = name});
}

void Phases::end(const std::string& name, double writing) {
  const parallel::Traffic now = parallel::traffic();
  model::Phase& ended = phase(name);
  ended.seconds += comm_.max(watch_.seconds() - writing);
  ended.peak_memory = comm_.max(peak_memory());
  ended.mean_peak_memory = comm_.sum(peak_memory()) / comm_.size();
  ended.bytes_sent += comm_.sum(now.bytes - counted_.bytes);
  ended.most_bytes_sent += comm_.max(now.bytes - counted_.bytes);
  ended.bytes_between_nodes += comm_.sum(now.bytes_between_nodes - counted_.bytes_between_nodes);
  ended.reductions += now.reductions - counted_.reductions;
  // The rank that waited least in the writer is the one that produced longest.
  if (const double written = comm_.min(writing); written > 0) phase("write").seconds += written;
  counted_ = parallel::traffic();
  watch_ = {};
}

void Phases::log() const {
  for (const model::Phase& p : phases_) {
    std::string line = fmt::format("{:<9}{:8.2f} s, peak memory {}", p.name, p.seconds,
                                   in_bytes(static_cast<double>(p.peak_memory)));
    if (comm_.size() > 1) {
      const auto over_mean = [](double most, double mean) { return mean > 0 ? most / mean : 1; };
      line += fmt::format(
          " a rank ({:.2f} x the mean), sent {} ({:.2f} x)",
          over_mean(p.peak_memory, p.mean_peak_memory), in_bytes(static_cast<double>(p.bytes_sent)),
          over_mean(p.most_bytes_sent, static_cast<double>(p.bytes_sent) / comm_.size()));
    }
    if (p.bytes_between_nodes > 0)
      line +=
          fmt::format(", {} between nodes", in_bytes(static_cast<double>(p.bytes_between_nodes)));
    log::note(line);
  }
}

}  // namespace blendspace::pipeline
