#include "parallel/dictionary.hpp"

#include "core/random.hpp"
#include "core/sorted.hpp"
#include "parallel/exchange.hpp"

namespace blendspace::parallel {
namespace {

/// The first position in a sorted table whose string is not below `text`.
std::size_t lower_bound(const StringTable& sorted, std::string_view text) {
  return bisect(0, std::ssize(sorted), [&](Index i) { return sorted[i] < text; });
}

/// How many of this rank's sorted strings go to each rank, so that all get about as many.
Counts split_by_sample(Comm comm, const StringTable& sorted) {
  constexpr Index samples_per_rank = 128;
  const Index stride =
      std::max<Index>(1, comm.sum(std::ssize(sorted)) / (samples_per_rank * comm.size()));
  std::vector<std::string> samples;
  // Each rank starts elsewhere, or ranks with alike strings would all pick the same quantiles.
  for (std::size_t i = Random(comm.rank()).below(stride); i < sorted.size(); i += stride) {
    samples.emplace_back(sorted[i]);
  }
  samples = comm.all_gather(samples);
  std::ranges::sort(samples);

  Counts counts;
  std::size_t sent = 0;
  for (int rank = 1; rank <= comm.size(); ++rank) {
    const std::size_t splitter = samples.size() * rank / comm.size();
    const std::size_t end =
        splitter < samples.size() ? lower_bound(sorted, samples[splitter]) : sorted.size();
    counts.push_back(static_cast<Index>(end - sent));
    sent = end;
  }
  return counts;
}

Buffer<Index> add_up(std::span<const Index> loads, const SortedStrings& sorted) {
  Buffer<Index> sums(sorted.distinct.size(), 0);
  for (std::size_t i = 0; i < loads.size(); ++i) sums[sorted.places[i]] += loads[i];
  return sums;
}

/// Moves the boundaries of a sorted, distributed table to where the loads are equal.
Dictionary rebalance(Comm comm, const StringTable& mine, const Buffer<Index>& loads,
                     std::span<const std::string> lasts) {
  const double local = std::accumulate(loads.begin(), loads.end(), 0.0) + mine.size();
  const double whole = comm.sum(local);
  double before = static_cast<double>(comm.sum_before(static_cast<Index>(local)));
  Counts outgoing(comm.size(), 0);
  int owner = 0;
  for (std::size_t i = 0; i < loads.size(); ++i) {
    if (std::ssize(lasts) == comm.size()) {
      while (owner + 1 < comm.size() && lasts[owner] < mine[i]) ++owner;
    } else {
      owner = std::min(comm.size() - 1,
                       static_cast<int>((before + (loads[i] + 1) / 2.0) / whole * comm.size()));
    }
    ++outgoing[owner];
    before += loads[i] + 1;
  }
  StringTable owned = exchange(comm, mine, outgoing, incoming_counts(comm, outgoing));
  return {Partition::from_local_size(comm, std::ssize(owned)), std::move(owned)};
}

}  // namespace

Numbered number_strings(Comm comm, StringTable strings, std::span<const Index> loads,
                        std::span<const std::string> lasts) {
  SortedStrings local = sort_distinct(strings);
  release(strings);
  Numbered result;
  if (comm.size() == 1) {
    result.ids.assign(local.places.begin(), local.places.end());
    result.dictionary = {Partition::even(comm, std::ssize(local.distinct)),
                         std::move(local.distinct)};
    return result;
  }
  const Counts outgoing = split_by_sample(comm, local.distinct);
  const Counts incoming = incoming_counts(comm, outgoing);
  const Buffer<Index> arrived_loads =
      exchange(comm, add_up(loads, local).data(), outgoing, incoming);
  const SortedStrings merged =
      sort_distinct(exchange(comm, std::exchange(local.distinct, {}), outgoing, incoming));

  const Index first = comm.sum_before(std::ssize(merged.distinct));
  Buffer<Index> answers(merged.places.size());
  for (std::size_t i = 0; i < answers.size(); ++i) answers[i] = first + merged.places[i];
  const Buffer<Index> distinct_ids = exchange(comm, answers.data(), incoming, outgoing);
  result.ids.reserve(local.places.size());
  for (const LocalIndex place : local.places) result.ids.push_back(distinct_ids[place]);
  result.dictionary = rebalance(comm, merged.distinct, add_up(arrived_loads, merged), lasts);
  return result;
}

Buffer<Index> look_up(Comm comm, const Dictionary& dictionary, const StringTable& strings) {
  const StringTable& owned = dictionary.owned;
  std::vector<std::string> lasts;
  std::vector<int> holders;
  if (!owned.empty()) {
    lasts.emplace_back(owned[owned.size() - 1]);
    holders.push_back(comm.rank());
  }
  lasts = comm.all_gather(lasts);
  holders = comm.all_gather(holders);
  holders.push_back(comm.rank());  // Past the last string; any rank can say no.

  std::vector<int> destinations(strings.size());
  for (std::size_t i = 0; i < strings.size(); ++i) {
    destinations[i] =
        holders[std::lower_bound(lasts.begin(), lasts.end(), strings[i]) - lasts.begin()];
  }
  const Route route(comm, destinations);
  const StringTable asked = route.send(strings);
  Buffer<Index> answers(asked.size());
  for (std::size_t i = 0; i < asked.size(); ++i) {
    const std::size_t place = lower_bound(owned, asked[i]);
    const bool found = place < owned.size() && owned[place] == asked[i];
    answers[i] = found ? dictionary.owners.begin() + static_cast<Index>(place) : -1;
  }
  return route.reply(answers);
}

}  // namespace blendspace::parallel
