#include "ingest/reading_plan.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/hash.hpp"
#include "core/random.hpp"
#include "input/stream.hpp"

namespace blendspace::ingest {
namespace {

/// Visits a task's numbers in their stored order.
template <class Task, class Visit>
void for_each_number(Task& task, Visit visit) {
  auto& [chunks, next_line, part] = task.bookmark;
  for (auto* number : {&chunks, &next_line, &part.unit, &part.skipped}) visit(*number);
  visit(task.is_done);
}

}  // namespace

std::vector<input::ShardFile> list_shards(parallel::Comm comm, const recipe::Reading& reading,
                                          std::vector<std::string>* passed_over) {
  std::vector<std::string> names;
  std::vector<Index> sizes;
  comm.agree([&] {
    if (!comm.is_root()) return;
    for (const input::ShardFile& file : input::list_shards(reading, passed_over)) {
      names.insert(names.end(), {file.path, file.short_name, file.name});
      sizes.push_back(file.bytes);
    }
  });
  names = comm.all_gather(names);
  std::vector<input::ShardFile> files;
  auto next = names.begin();
  for (const Index bytes : comm.all_gather(sizes)) {
    files.push_back({next[0], next[1], bytes, next[2]});
    next += 3;
  }
  return files;
}

std::vector<model::Shard> identify(parallel::Comm comm,
                                   const std::vector<input::ShardFile>& files) {
  constexpr Index block_bytes = 1 << 20;
  std::vector<std::uint64_t> hashes(files.size(), 0);
  comm.agree([&] {
    Buffer<char> block(block_bytes);
    Index turn = 0;
    for (std::size_t f = 0; f < files.size(); ++f) {
      if (const input::Frame* frame = input::frame_at(files[f].path)) {
        hashes[f] = comm.is_root() ? frame->hash : 0;
        continue;
      }
      for (Index offset = 0; offset < files[f].bytes; offset += block_bytes) {
        if (turn++ % comm.size() != comm.rank()) continue;
        hashes[f] +=
            mix(offset,
                hash({block.data(),
                      input::open_raw(files[f].path, offset)->read(block.data(), block.size())}));
      }
    }
  });
  comm.reduce_in_place(hashes);
  std::vector<model::Shard> shards;
  for (std::size_t f = 0; f < files.size(); ++f)
    shards.push_back(
        {files[f].path, files[f].bytes, fmt::format("{:016x}", hashes[f]), "", files[f].name});
  return shards;
}

std::vector<ReadTask> assign(const std::vector<input::ShardFile>& files, int ranks) {
  std::vector<std::size_t> order(files.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t f) { return files[f].bytes; });
  Index total = 0;
  for (const input::ShardFile& file : files) total += file.bytes;
  const double fair = static_cast<double>(total) / ranks;

  std::set<std::pair<Index, int>> loads;
  for (int rank = 0; rank < ranks; ++rank) loads.emplace(0, rank);
  std::vector<ReadTask> all;
  // The ranks of a scattered file wait for each other, so each has one such file at most, and
  // starts with it.
  std::vector<bool> has_scattered_file(ranks, false);
  for (const std::size_t f : order) {
    if (recipe::is_frame(files[f].path)) {
      for (int rank = 0; rank < ranks; ++rank) all.push_back({rank, f, {rank, ranks}});
      continue;
    }
    const Index bytes = files[f].bytes;
    const double room =
        std::max(1.05 * fair - static_cast<double>(loads.begin()->first), 0.05 * fair + 1);
    const auto wanted = static_cast<Index>(std::ceil(static_cast<double>(bytes) / room));
    const auto count =
        static_cast<int>(std::clamp<Index>(std::min(wanted, bytes / input::least_share), 1, ranks));
    std::vector<std::pair<Index, int>> takers;
    takers.reserve(count);
    for (int index = 0; index < count; ++index)
      takers.push_back(loads.extract(loads.begin()).value());
    const bool is_scattered = count > 1 && std::ranges::none_of(takers, [&](const auto& taker) {
                                return has_scattered_file[taker.second];
                              });
    for (int index = 0; index < count; ++index) {
      const auto [load, rank] = takers[index];
      all.push_back({rank, f, {index, count, is_scattered}});
      if (is_scattered) has_scattered_file[rank] = true;
      loads.emplace(load + bytes / count + 1, rank);
    }
  }
  std::ranges::stable_sort(
      all, {}, [](const ReadTask& part) { return std::pair(!part.share.is_scattered, part.file); });
  return all;
}

ReadingPlan::ReadingPlan(parallel::Comm comm, const std::vector<input::ShardFile>& files,
                         const parallel::ArraySource* saved)
    : comm_(comm),
      planned_ranks_(saved != nullptr ? static_cast<int>(saved->read<Index>("/plan/ranks").at(0))
                                      : comm.size()) {
  tasks = assign(files, planned_ranks_);
  if (saved == nullptr) return;
  const Buffer<Index> numbers = saved->read<Index>("/plan/tasks");
  std::size_t next = 0;
  for (ReadTask& task : tasks)
    for_each_number(task, [&]<class N>(N& number) { number = static_cast<N>(numbers.at(next++)); });
}

void ReadingPlan::save(parallel::ArraySink& sink) const {
  std::vector<Index> numbers;
  for (const ReadTask& task : tasks)
    for_each_number(task, [&](Index number) { numbers.push_back(is_mine(task) ? number : 0); });
  comm_.reduce_in_place(numbers);
  sink.write_once("/plan/tasks", numbers);
  sink.write_once("/plan/ranks", std::array<Index, 1>{planned_ranks_});
}

std::vector<const ReadTask*> ReadingPlan::shares_of_scattered(const ReadTask& task) const {
  std::vector<const ReadTask*> shares;
  if (!task.share.is_scattered || planned_ranks_ > comm_.size()) return shares;
  for (const ReadTask& other : tasks) {
    if (other.file == task.file) shares.push_back(&other);
  }
  if (shares.front()->is_done) shares.clear();
  return shares;
}

}  // namespace blendspace::ingest
