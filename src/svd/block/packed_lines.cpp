#include "svd/block/packed_lines.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/simd.hpp"

namespace blendspace::svd {
namespace {

using simd::lanes;

/// The rows of so many cells stay in the second-level cache, in whatever order their lines are
/// taken.
constexpr std::size_t batch_cells = 4096;
/// So many cells take a fraction of a millisecond, which a message can wait.
constexpr std::ptrdiff_t cells_between_pauses = 1 << 15;
/// Summing in runs keeps the rounding error of a hub's line small.
constexpr std::size_t summing_run = 1024;
/// A bundle repays its zeros if the leader has at most so many cells for one of the followers.
constexpr std::size_t most_leading_cells = 2;

template <class L, int Length, int Ahead, class T>
const Cell<T>* add_short_lines(const Cell<T>* cell, std::size_t count, const T* x, T* y, T scale) {
  for (std::size_t line = 0; line < count; ++line, cell += Length) {
    L sum{};
    Cell<T> held[Length];
#pragma GCC unroll 8
    for (int i = 0; i < Length; ++i) {
      __builtin_prefetch(x + std::size_t{cell[i + Ahead].at} * lanes);
      __builtin_prefetch(y + std::size_t{cell[i + Ahead].at} * lanes, 1);
      held[i] = cell[i];
      sum += held[i].value * L::load(x + std::size_t{held[i].at} * lanes);
    }
    sum = scale * sum;
#pragma GCC unroll 8
    for (int i = 0; i < Length; ++i)
      (held[i].value * sum).add_to(y + std::size_t{held[i].at} * lanes);
  }
  return cell;
}

template <class L, int Ahead, class T>
void add_long_line(const Cell<T>* cell, std::size_t length, const T* x, T* y, T scale) {
  const auto term = [&](std::size_t i) {
    __builtin_prefetch(x + std::size_t{cell[i + Ahead].at} * lanes);
    return cell[i].value * L::load(x + std::size_t{cell[i].at} * lanes);
  };
  L sum{};
  for (std::size_t first = 0; first < length; first += summing_run) {
    const std::size_t end = std::min(length, first + summing_run);
    L even{};
    L odd{};
    std::size_t i = first;
    for (; i + 1 < end; i += 2) {
      even += term(i);
      odd += term(i + 1);
    }
    if (i < end) even += term(i);
    sum += even + odd;
  }
  sum = scale * sum;
#pragma GCC unroll 2
  for (std::size_t i = 0; i < length; ++i) {
    __builtin_prefetch(y + std::size_t{cell[i + Ahead].at} * lanes, 1);
    (cell[i].value * sum).add_to(y + std::size_t{cell[i].at} * lanes);
  }
}

template <class L, int Ahead, class T>
void add_bundle(const BundleRow<T>* row, std::size_t length, const T* x, T* y, T scale) {
  constexpr int lines = BundleRow<T>::lines;
  L sums[lines] = {};
  for (std::size_t first = 0; first < length; first += summing_run) {
    L run[lines] = {};
    for (std::size_t i = first; i < std::min(length, first + summing_run); ++i) {
      __builtin_prefetch(x + std::size_t{row[i + Ahead].at} * lanes);
      const L entries = L::load(x + std::size_t{row[i].at} * lanes);
      for (int line = 0; line < lines; ++line) run[line] += row[i].values[line] * entries;
    }
    for (int line = 0; line < lines; ++line) sums[line] += scale * run[line];
  }
  for (std::size_t i = 0; i < length; ++i) {
    __builtin_prefetch(y + std::size_t{row[i + Ahead].at} * lanes, 1);
    T* to = y + std::size_t{row[i].at} * lanes;
    L sum = row[i].values[0] * sums[0];
    for (int line = 1; line < lines; ++line) sum += row[i].values[line] * sums[line];
    sum.add_to(to);
  }
}

}  // namespace

/// Takes the hubs' sums out of a panel after each run of lines, so that they restart from 0.
template <class T>
class HubSums {
 public:
  HubSums(const std::vector<LocalIndex>& hubs, T* panel)
      : hubs_(hubs), panel_(panel), sums_(hubs.size() * lanes, 0.0) {}

  /// Calls `add(count)` for successive parts of so many lines.
  template <class Add>
  void in_runs(std::size_t lines, Add add) {
    while (lines > 0) {
      const std::size_t count = std::min(lines, run_ - added_);
      add(count);
      lines -= count;
      added_ = (added_ + count) % run_;
      if (added_ == 0) for_each([](T& entry, double& sum) { sum += std::exchange(entry, T{0}); });
    }
  }
  void put_back() {
    for_each([](T& entry, double sum) { entry = static_cast<T>(entry + sum); });
  }

 private:
  template <class Visit>
  void for_each(Visit visit) {
    for (std::size_t h = 0; h < hubs_.size(); ++h) {
      for (int l = 0; l < lanes; ++l)
        visit(panel_[std::size_t{hubs_[h]} * lanes + l], sums_[h * lanes + l]);
    }
  }

  const std::vector<LocalIndex>& hubs_;
  T* panel_;
  std::vector<double> sums_;
  /// Longer where hubs are many, so that visiting them stays a small part of the work.
  std::size_t run_ = std::max<std::size_t>(4096, 8 * hubs_.size());
  std::size_t added_ = 0;
};

template <class T>
PackedLines<T>::PackedLines(const SparseLines<T>& lines, const std::vector<bool>& follows,
                            std::span<const LocalIndex> chosen, const Buffer<LocalIndex>& places,
                            const Buffer<LocalIndex>& uses) {
  constexpr LocalIndex hub_uses = 1 << 15;
  for (std::size_t at = 0; at < uses.size(); ++at) {
    if (uses[at] > hub_uses) hubs_.push_back(places[at]);
  }
  std::size_t count = ahead;
  std::size_t most_rows = ahead;
  for (const LocalIndex line : chosen) {
    count += lines[line].size();
    if (!follows[line] && line + 1 < lines.size() && follows[line + 1])
      most_rows += lines[line].size();
  }
  cells_.reserve(count);
  bundle_rows_.reserve(most_rows);
  Buffer<LocalIndex> positions(places.size());
  std::vector<LocalIndex> batch;
  for (std::size_t end = 0; end < chosen.size(); batch.clear()) {
    const std::size_t bundles_before = bundle_lengths_.size();
    for (count = 0; end < chosen.size() && count < batch_cells;) {
      const std::size_t first = end;
      const bool leads = !follows[chosen[first]];
      do {
        count += lines[chosen[end++]].size();
      } while (leads && end < chosen.size() && follows[chosen[end]] &&
               chosen[end] == chosen[end - 1] + 1);
      add_family(lines, chosen.subspan(first, end - first), places, positions, batch);
    }
    add_batch(lines, batch, places);
    batches_.back()[1] = bundle_lengths_.size() - bundles_before;
  }
  cells_.resize(cells_.size() + ahead, Cell<T>{0, 0});
  bundle_rows_.resize(bundle_rows_.size() + ahead, BundleRow<T>{});
}

template <class T>
void PackedLines<T>::add_family(const SparseLines<T>& lines, std::span<const LocalIndex> family,
                                const Buffer<LocalIndex>& places, Buffer<LocalIndex>& positions,
                                std::vector<LocalIndex>& others) {
  const std::span leader = lines[family.front()];
  std::array<LocalIndex, BundleRow<T>::lines> longest{};
  std::span<const LocalIndex> bundled;
  if (leader.size() > longest_unrolled) {
    // Of equal lengths, the earlier line counts as the longer, and so the leader comes first.
    const auto by_length = [&](LocalIndex a, LocalIndex b) {
      return std::pair(lines[b].size(), a) < std::pair(lines[a].size(), b);
    };
    bundled = {longest.begin(), std::partial_sort_copy(family.begin(), family.end(),
                                                       longest.begin(), longest.end(), by_length)};
    std::size_t following = 0;
    for (const LocalIndex line : bundled.subspan(1)) following += lines[line].size();
    if (leader.size() > most_leading_cells * following) bundled = {};
  }
  for (const LocalIndex line : family) {
    if (std::ranges::find(bundled, line) == bundled.end()) others.push_back(line);
  }
  if (bundled.empty()) return;
  const std::size_t first = bundle_rows_.size();
  bundle_lengths_.push_back(leader.size());
  for (const Cell<T>& cell : leader) {
    positions[cell.at] = static_cast<LocalIndex>(bundle_rows_.size() - first);
    bundle_rows_.push_back({places[cell.at], {}});
  }
  for (std::size_t j = 0; j < bundled.size(); ++j) {
    for (const Cell<T>& cell : lines[bundled[j]])
      bundle_rows_[first + positions[cell.at]].values[j] = cell.value;
  }
}

template <class T>
void PackedLines<T>::add_batch(const SparseLines<T>& lines, std::span<const LocalIndex> batch,
                               const Buffer<LocalIndex>& places) {
  const auto class_of = [&](LocalIndex line) {
    return lines[line].size() > longest_unrolled ? 0 : lines[line].size();
  };
  LineCounts& counts = batches_.emplace_back();
  LineCounts next_cell{};
  for (const LocalIndex line : batch) {
    ++counts[class_of(line)];
    next_cell[class_of(line)] += lines[line].size();
  }
  const std::size_t first = cells_.size();
  cells_.resize(std::accumulate(next_cell.begin(), next_cell.end(), first));
  std::exclusive_scan(next_cell.begin(), next_cell.end(), next_cell.begin(), first);
  for (const LocalIndex line : batch) {
    if (class_of(line) == 0) long_lengths_.push_back(lines[line].size());
    std::size_t& next = next_cell[class_of(line)];
    for (const Cell<T>& cell : lines[line]) cells_[next++] = {places[cell.at], cell.value};
  }
}

template <class T>
void PackedLines<T>::add_product(const T* x, T* y, T scale,
                                 const std::function<void()>& pause) const {
  HubSums<T> hub_sums(hubs_, y);
  simd::dispatch([&](auto width) {
    using L = simd::Lanes<T, width>;
    const Cell<T>* cell = cells_.data();
    const LocalIndex* length = long_lengths_.data();
    const BundleRow<T>* row = bundle_rows_.data();
    const LocalIndex* rows = bundle_lengths_.data();
    std::ptrdiff_t last_pause = 0;
    for (const LineCounts& counts : batches_) {
      hub_sums.in_runs(counts[1], [&](std::size_t count) {
        for (std::size_t bundle = 0; bundle < count; ++bundle, row += *rows++)
          add_bundle<L, ahead>(row, *rows, x, y, scale);
      });
      hub_sums.in_runs(counts[0], [&](std::size_t count) {
        for (std::size_t line = 0; line < count; ++line, cell += *length++)
          add_long_line<L, ahead>(cell, *length, x, y, scale);
      });
      [&]<int... Extra>(std::integer_sequence<int, Extra...>) {
        (hub_sums.in_runs(counts[2 + Extra],
                          [&](std::size_t count) {
                            cell = add_short_lines<L, 2 + Extra, ahead>(cell, count, x, y, scale);
                          }),
         ...);
      }
      (std::make_integer_sequence<int, longest_unrolled - 1>());
      const std::ptrdiff_t done = (cell - cells_.data()) + (row - bundle_rows_.data());
      if (!pause || done - last_pause < cells_between_pauses) continue;
      pause();
      last_pause = done;
    }
  });
  hub_sums.put_back();
}

template class PackedLines<float>;
template class PackedLines<double>;

}  // namespace blendspace::svd
