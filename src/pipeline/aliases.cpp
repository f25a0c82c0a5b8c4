#include "pipeline/aliases.hpp"

#include "labels/dictionary.hpp"
#include "parallel/exchange.hpp"

namespace blendspace::pipeline {

void save_aliases(parallel::ArraySink& sink, const Aliases& aliases, const std::string& group) {
  const auto [keys, ids] = labels::number_strings(sink.comm(), aliases.keys);
  std::vector<int> owners;
  for (const Index id : ids) owners.push_back(keys.owners.owner(id));
  const parallel::Route route(sink.comm(), owners);
  const Buffer<Index> arrived_ids = route.send(ids);
  const StringTable arrived = route.send(aliases.values);

  std::vector<std::string_view> chosen(keys.owned.size());
  for (std::size_t i = 0; i < arrived.size(); ++i) {
    std::string_view& label = chosen[arrived_ids[i] - keys.owners.begin()];
    if (label.empty() || arrived[i] < label) label = arrived[i];
  }
  StringTable labels;
  for (const std::string_view label : chosen) labels.push_back(label);
  sink.write_strings(group + "/keys", keys.owned);
  sink.write_strings(group + "/labels", labels);
}

Aliases load_aliases(parallel::Comm comm, const parallel::ArraySource& source,
                     const std::string& group) {
  Aliases aliases;
  comm.agree([&] {
    const auto share = parallel::Partition::even(comm, source.rows(group + "/keys/offsets") - 1);
    aliases = {source.read_strings(group + "/keys", share.begin(), share.size()),
               source.read_strings(group + "/labels", share.begin(), share.size())};
  });
  return aliases;
}

}  // namespace blendspace::pipeline
