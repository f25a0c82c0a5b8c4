#include "methods/topics/tokens.hpp"

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/memory.hpp"
#include "parallel/halo.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>

namespace blendspace::methods {

template <class Visit>
void Tokens::for_each_cell(Visit visit) const {
  Buffer<std::size_t> next = starts_;
  for (LocalIndex d = 0; d < lengths.size(); ++d) {
    for (std::size_t i = counts_.starts[d]; i < counts_.starts[d + 1]; ++i) {
      const LocalIndex row = counts_.cell_rows[i];
      const auto count = static_cast<std::size_t>(counts_.values[i]);
      visit(d, row, next[group_of(row)], count);
      next[group_of(row)] += count;
    }
  }
}

void Tokens::measure(std::size_t topics) {
  const parallel::Comm comm = counts_.comm;
  constexpr double bytes_per_token = 14;
  const double mine = std::accumulate(counts_.values.begin(), counts_.values.end(), 0.0);
  const double most = comm.max(mine);
  if (comm.any(bytes_per_token * mine > available_memory()))
    fail(
        "Gibbs sampling holds every token, and {:.3g} on one rank need {}; use more ranks, or "
        "--inference variational",
        most, in_bytes(bytes_per_token * most));
  Buffer<Index> of_touched(counts_.touched_rows.size(), 0);
  lengths.assign(counts_.columns.size(), 0);
  for (std::size_t d = 0; d < lengths.size(); ++d) {
    for (std::size_t i = counts_.starts[d]; i < counts_.starts[d + 1]; ++i) {
      lengths[d] += static_cast<Index>(counts_.values[i]);
      of_touched[counts_.cell_rows[i]] += static_cast<Index>(counts_.values[i]);
    }
  }
  total = comm.sum(static_cast<Index>(mine));
  slices = rows_by_load(counts_, of_touched);
  frequencies.assign(slices.size(), 0);
  parallel::Halo(comm, slices, counts_.touched_rows).reduce(of_touched.data(), frequencies.data());
  // A draw costs the length of the inner list, which grows with its tokens up to the topics.
  const auto work = [&](const Buffer<Index>& sizes) {
    Index sum = 0;
    Index largest = 0;
    for (const Index size : sizes) {
      sum += size * std::min<Index>(size, static_cast<Index>(topics));
      largest = std::max(largest, size);
    }
    if (comm.max(largest) > std::numeric_limits<std::int32_t>::max())
      fail(
          "a word or document has over 2 billion tokens, too many for Gibbs sampling; use "
          "--inference variational");
    return comm.sum(sum);
  };
  const Index if_by_word = work(lengths);
  by_word = if_by_word < work(frequencies);
}

Tokens::Tokens(linalg::ColumnMatrix counts, std::size_t topics) : counts_(std::move(counts)) {
  measure(topics);
  for (const Index row : counts_.touched_rows) slice_of_.push_back(slices.owner(row));
  runs.resize(counts_.comm.size());
  starts_.assign((by_word ? slice_of_.size() : runs.size()) + 1, 0);
  for (std::size_t i = 0; i < counts_.values.size(); ++i)
    starts_[group_of(counts_.cell_rows[i]) + 1] += static_cast<std::size_t>(counts_.values[i]);
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  const auto word = [&](LocalIndex row) {
    return static_cast<LocalIndex>(counts_.touched_rows[row] - slices.begin(slice_of_[row]));
  };
  constexpr std::size_t spare = 8;
  inner.assign(starts_.back() + spare, 0);
  for_each_cell([&](LocalIndex document, LocalIndex row, std::size_t first, std::size_t count) {
    std::fill_n(&inner[first], count, by_word ? document : word(row));
    if (by_word) return;
    std::vector<Run>& of_slice = runs[slice_of_[row]];
    if (of_slice.empty() || of_slice.back().outer != document)
      of_slice.push_back({document, first, first});
    of_slice.back().end += count;
  });
  for (LocalIndex row = 0; by_word && row < slice_of_.size(); ++row) {
    if (starts_[row] < starts_[row + 1])
      runs[slice_of_[row]].push_back({word(row), starts_[row], starts_[row + 1]});
  }
}

void Tokens::in_corpus_order(const std::function<void(std::size_t)>& visit) const {
  for_each_cell(
      [&](LocalIndex /*document*/, LocalIndex /*row*/, std::size_t first, std::size_t count) {
        for (std::size_t i = first; i < first + count; ++i) visit(i);
      });
}

}  // namespace blendspace::methods
