#pragma once

#include <algorithm>
#include <string>

#include "core/log.hpp"
#include "parallel/comm.hpp"

namespace blendspace::curation {

/// Concepts are worked on in blocks that are the same for any number of ranks, so that even the
/// rounding of their scores is.
inline constexpr Index block_size = 128;

inline int owner_of(parallel::Comm comm, Index concept_id) {
  return static_cast<int>(concept_id / block_size % comm.size());
}

/// Collective. Calls `work(first, end)` for each of this rank's blocks, and shows the progress. The
/// blocks are assigned round robin, since concepts that take long often lie together.
template <class Work>
void for_each_block(parallel::Comm comm, const std::string& task, Index concepts, Work work) {
  // The ranks meet this often, so that one's failure soon ends them all.
  const Index stretch = 16 * block_size * comm.size();
  Progress progress(task);
  for (Index begin = 0; begin < concepts; begin += stretch) {
    comm.agree([&] {
      for (Index first = begin + comm.rank() * block_size;
           first < std::min(concepts, begin + stretch); first += block_size * comm.size()) {
        work(first, std::min(concepts, first + block_size));
        progress.update(static_cast<double>(first), static_cast<double>(concepts));
      }
    });
  }
}

}  // namespace blendspace::curation
