#include "pipeline/pairs.hpp"

#include <algorithm>
#include <numeric>

#include "parallel/dictionary.hpp"
#include "parallel/exchange.hpp"

namespace blendspace::pipeline {

StringPairs sorted_pairs(parallel::Comm comm, const StringPairs& pairs, KeptPairs kept) {
  const auto [keys, ids] = parallel::number_strings(comm, pairs.keys);
  std::vector<int> owners;
  for (const Index id : ids) owners.push_back(keys.owners.owner(id));
  const parallel::Route route(comm, owners);
  const Buffer<Index> arrived_ids = route.send(ids);
  const StringTable arrived = route.send(pairs.values);

  std::vector<std::size_t> order(arrived.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](std::size_t i) { return std::pair(arrived_ids[i], arrived[i]); });
  const auto repeats = [&](std::size_t a, std::size_t b) {
    return arrived_ids[a] == arrived_ids[b] &&
           (kept == KeptPairs::first_of_key || arrived[a] == arrived[b]);
  };
  order.erase(std::unique(order.begin(), order.end(), repeats), order.end());

  StringPairs sorted;
  for (const std::size_t i : order)
    sorted.push_back(keys.owned[arrived_ids[i] - keys.owners.begin()], arrived[i]);
  return sorted;
}

void save_pairs(parallel::ArraySink& sink, const StringPairs& pairs, const std::string& group,
                KeptPairs kept) {
  const StringPairs sorted = sorted_pairs(sink.comm(), pairs, kept);
  const model::schema::Pairs paths(group);
  sink.write_strings(paths.keys, sorted.keys);
  sink.write_strings(paths.labels, sorted.values);
}

StringPairs load_pairs(parallel::Comm comm, const parallel::ArraySource& source,
                       const std::string& group) {
  const model::schema::Pairs paths(group);
  StringPairs pairs;
  comm.agree([&] {
    if (!source.has(group)) return;
    const auto share = parallel::Partition::even(comm, source.count_strings(paths.keys));
    pairs = {source.read_strings(paths.keys, share.begin(), share.size()),
             source.read_strings(paths.labels, share.begin(), share.size())};
  });
  return pairs;
}

}  // namespace blendspace::pipeline
