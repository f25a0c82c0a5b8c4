#include "parallel/key_groups.hpp"

#include <tsl/robin_map.h>

namespace blendspace::parallel {
namespace {

/// Gives each key the number of its first appearance among the distinct ones, and returns these.
Buffer<std::uint64_t> number_keys(std::span<const std::uint64_t> keys,
                                  Buffer<LocalIndex>& numbers) {
  tsl::robin_map<std::uint64_t, LocalIndex> seen;
  Buffer<std::uint64_t> distinct;
  seen.reserve(keys.size());
  distinct.reserve(keys.size());
  numbers.reserve(keys.size());
  for (const std::uint64_t key : keys) {
    const auto [found, is_new] = seen.try_emplace(key, static_cast<LocalIndex>(distinct.size()));
    if (is_new) distinct.push_back(key);
    numbers.push_back(found->second);
  }
  return distinct;
}

}  // namespace

KeyGroups::KeyGroups(Comm comm, std::span<const std::uint64_t> keys) {
  Buffer<std::uint64_t> distinct;
  comm.agree([&] { distinct = number_keys(keys, of_item_); });
  size_ = distinct.size();
  if (comm.size() == 1) return;
  // The table goes by a key's low bits, so the rank goes by its high ones.
  std::vector<int> homes(size_);
  for (std::size_t g = 0; g < size_; ++g)
    homes[g] = static_cast<int>((distinct[g] >> 32) * comm.size() >> 32);
  distinct = route_.emplace(comm, homes).send(distinct);
  comm.agree([&] { number_keys(distinct, of_arrival_); });
}

}  // namespace blendspace::parallel
