#include "parallel/join.hpp"

#include <algorithm>

#include "core/interner.hpp"
#include "parallel/exchange.hpp"

namespace blendspace::parallel {
namespace {

Route route_by_hash(Comm comm, const StringTable& keys) {
  std::vector<int> owners(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i)
    owners[i] = static_cast<int>((hash(keys[i]) >> 32) % comm.size());
  return {comm, owners};
}

}  // namespace

StringTable join_by_key(Comm comm, const StringPairs& pairs, const StringTable& asked,
                        const Reduce& reduce) {
  const Route to_owners = route_by_hash(comm, pairs.keys);
  const StringTable keys = to_owners.send(pairs.keys);
  const StringTable values = to_owners.send(pairs.values);
  Interner distinct;
  Buffer<LocalIndex> groups(keys.size());
  std::vector<std::size_t> starts(keys.size() + 2, 0);
  for (std::size_t i = 0; i < keys.size(); ++i)
    ++starts[(groups[i] = distinct.add(keys[i]).first) + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::string_view> grouped(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) grouped[starts[groups[i] + 1]++] = values[i];

  StringTable reduced;
  comm.agree([&] {
    for (std::size_t g = 0; g < distinct.strings().size(); ++g) {
      const std::span group(grouped.data() + starts[g], grouped.data() + starts[g + 1]);
      std::ranges::sort(group);
      reduced.push_back(reduce(distinct.strings()[g], group));
    }
  });
  const Route asking = route_by_hash(comm, asked);
  const StringTable questions = asking.send(asked);
  StringTable answers;
  for (std::size_t i = 0; i < questions.size(); ++i) {
    const LocalIndex group = distinct.find(questions[i]);
    answers.push_back(group != Interner::vacant ? reduced[group] : "");
  }
  return asking.reply(answers);
}

void for_each_key(
    Comm comm, const StringPairs& pairs,
    const std::function<void(std::string_view, std::span<const std::string_view>)>& visit) {
  join_by_key(comm, pairs, {}, [&](std::string_view key, std::span<const std::string_view> values) {
    visit(key, values);
    return "";
  });
}

StringTable first_values(Comm comm, const StringPairs& pairs, const StringTable& asked) {
  return join_by_key(comm, pairs, asked, [](std::string_view /*key*/, auto values) {
    return std::string(values.front());
  });
}

std::vector<bool> are_among(Comm comm, const StringTable& keys, const StringTable& asked) {
  StringPairs marked;
  for (std::size_t i = 0; i < keys.size(); ++i) marked.push_back(keys[i], "+");
  const StringTable marks = first_values(comm, marked, asked);
  std::vector<bool> found(asked.size());
  for (std::size_t i = 0; i < found.size(); ++i) found[i] = !marks[i].empty();
  return found;
}

}  // namespace blendspace::parallel
