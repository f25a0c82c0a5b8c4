#include "pipeline/pairs.hpp"

#include <algorithm>
#include <numeric>

#include "parallel/dictionary.hpp"
#include "parallel/exchange.hpp"

namespace blendspace::pipeline {

namespace {

void save_sorted(parallel::ArraySink& sink, const StringPairs& sorted, const std::string& group) {
  sink.write_strings(model::schema::Pairs(group).keys, sorted.keys);
  sink.write_strings(model::schema::Pairs(group).labels, sorted.values);
}

}  // namespace

StringPairs sorted_pairs(parallel::Comm comm, const StringPairs& pairs, Repeats kept) {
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
           (kept == Repeats::first_of_key || arrived[a] == arrived[b]);
  };
  order.erase(std::unique(order.begin(), order.end(), repeats), order.end());

  StringPairs sorted;
  for (const std::size_t i : order)
    sorted.push_back(keys.owned[arrived_ids[i] - keys.owners.begin()], arrived[i]);
  return sorted;
}

void save_aliases(parallel::ArraySink& sink, const Aliases& aliases, const std::string& group) {
  save_sorted(sink, sorted_pairs(sink.comm(), aliases, Repeats::first_of_key), group);
}

void save_pairs(parallel::ArraySink& sink, const StringPairs& pairs, const std::string& group) {
  save_sorted(sink, sorted_pairs(sink.comm(), pairs, Repeats::all_distinct), group);
}

Aliases load_aliases(parallel::Comm comm, const parallel::ArraySource& source,
                     const std::string& group) {
  Aliases aliases;
  comm.agree([&] {
    if (!source.has(group)) return;
    const auto share =
        parallel::Partition::even(comm, source.count_strings(model::schema::Pairs(group).keys));
    aliases = {
        source.read_strings(model::schema::Pairs(group).keys, share.begin(), share.size()),
        source.read_strings(model::schema::Pairs(group).labels, share.begin(), share.size())};
  });
  return aliases;
}

}  // namespace blendspace::pipeline
