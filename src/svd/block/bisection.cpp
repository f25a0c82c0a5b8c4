#include <cmath>

#include "core/random.hpp"
#include "svd/block/partitioning.hpp"

namespace blendspace::svd {
namespace {

/// Half of them form clusters, and half trim the cut. Memory is so much faster than a cable that a
/// cut within a node repays fewer.
constexpr int rounds_between_nodes = 14;
constexpr int rounds_within_node = 8;

/// In a leader's cells: a cell whose rows are in the cache, a line, and fetching a row the first
/// time.
constexpr float load_of_a_following_cell = 0.3;
constexpr float load_of_a_line = 2;
constexpr float load_of_a_row = 4;

/// What a line gains by lying on the second side, for one coordinate, given its other lines on
/// each.
using Gain = float (*)(LocalIndex first, LocalIndex second);

/// The majority's lead in standard deviations, so that lines follow the hubs.
float majority_gain(LocalIndex first, LocalIndex second) {
  return (static_cast<float>(second) - static_cast<float>(first)) /
         std::sqrt(static_cast<float>(std::max<LocalIndex>(1, first + second)));
}

/// The fewer lines a side has left, the likelier it is that the coordinate can be freed of it.
float uncut_gain(LocalIndex first, LocalIndex second) {
  const auto chance = [](LocalIndex lines) {
    constexpr LocalIndex hopeless = 30;
    return 1 / static_cast<float>(1U << std::min(lines, hopeless));
  };
  return chance(first) - chance(second);
}

/// Lines are ranked by their gain in this many buckets.
constexpr int gain_buckets = 2048;

int bucket_of(float gain) {
  const float squeezed = gain / (1 + std::abs(gain));
  return std::min(gain_buckets - 1, static_cast<int>((squeezed + 1) * (gain_buckets / 2.0F)));
}

template <class T>
class Bisector {
 public:
  Bisector(parallel::Comm comm, const parallel::Partition& homes, const Buffer<Index>& touched,
           const SparseLines<T>& lines, double first_share)
      : comm_(comm),
        halo_(comm, homes, touched),
        home_count_(homes.size()),
        lines_(lines),
        on_second_(touched.size(), 0) {
    const std::vector<bool> follows = find_followers(lines, touched.size());
    Buffer<LocalIndex> uses(touched.size(), 0);
    for (LocalIndex line = 0; line < lines.size(); ++line) {
      if (follows[line]) continue;
      leaders_.push_back({line});
      for (const Cell<T>& cell : lines[line]) ++uses[cell.at];
    }
    uses_at_home_ = sum_at_home(uses);
    uses_ = halo_.fetch(uses_at_home_.data());

    Index mine = 0;
    for (Leader& leader : leaders_) mine += leader.load = load_of(leader.line, follows);
    first_load_ = first_share * static_cast<double>(comm.sum(mine));
    Index before = comm.sum_before(mine);
    for (Leader& leader : leaders_) {
      if (static_cast<double>(before) >= first_load_) change_side(leader);
      before += leader.load;
    }
  }

  void improve(Gain gain) {
    std::vector<Index> loads = classify(gain);
    comm_.reduce_in_place(loads);
    // The buckets below `last` stay on the first side, and so does a part of that one.
    int last = 0;
    double missing = first_load_;
    for (; last + 1 < gain_buckets && static_cast<double>(loads[last]) < missing; ++last)
      missing -= static_cast<double>(loads[last]);
    const double staying = missing / static_cast<double>(std::max<Index>(1, loads[last]));
    for (Leader& leader : leaders_) {
      const bool is_second =
          leader.bucket == last ? random_.uniform() >= staying : leader.bucket > last;
      if (is_second != (leader.side == 1)) change_side(leader);
    }
  }

  Bisection finish() && {
    const Buffer<LocalIndex> second = sum_at_home(on_second_);
    Bisection bisection{Buffer<HalfIndex>(lines_.size()), Buffer<LocalIndex>(lines_.size(), 0),
                        Buffer<Uses>(second.size())};
    auto end = bisection.sides.end();
    for (auto leader = leaders_.rbegin(); leader != leaders_.rend(); ++leader) {
      const auto first = bisection.sides.begin() + leader->line;
      std::fill(first, std::exchange(end, first), leader->side);
      bisection.loads[leader->line] = leader->load;
    }
    for (std::size_t i = 0; i < second.size(); ++i)
      bisection.uses[i] = {uses_at_home_[i] - second[i], second[i]};
    return bisection;
  }

 private:
  struct Leader {
    LocalIndex line;
    LocalIndex load = 0;
    std::uint16_t bucket = 0;
    HalfIndex side = 0;
  };

  Buffer<LocalIndex> sum_at_home(const Buffer<LocalIndex>& by_touched) const {
    Buffer<LocalIndex> sums(home_count_, 0);
    halo_.reduce(by_touched.data(), sums.data());
    return sums;
  }

  LocalIndex load_of(std::size_t line, const std::vector<bool>& follows) const {
    float load = load_of_a_line;
    for (const Cell<T>& cell : lines_[line])
      load += 1 + load_of_a_row / static_cast<float>(uses_[cell.at]);
    while (++line < lines_.size() && follows[line])
      load += load_of_a_line + load_of_a_following_cell * static_cast<float>(lines_[line].size());
    return static_cast<LocalIndex>(load);
  }

  void change_side(Leader& leader) {
    leader.side = 1 - leader.side;
    const int change = leader.side == 1 ? 1 : -1;
    for (const Cell<T>& cell : lines_[leader.line]) on_second_[cell.at] += change;
  }

  /// Gives each leader its bucket, by its gain for a unit of load. Returns the load of each bucket.
  std::vector<Index> classify(Gain gain) {
    const Buffer<LocalIndex> second = halo_.fetch(sum_at_home(on_second_).data());
    // A line does not count itself, so the gain depends on the side that it is on.
    Buffer<std::array<float, 2>> gains(second.size());
    for (std::size_t at = 0; at < gains.size(); ++at) {
      const LocalIndex first = uses_[at] - second[at];
      gains[at] = {first > 0 ? gain(first - 1, second[at]) : 0,
                   second[at] > 0 ? gain(first, second[at] - 1) : 0};
    }
    std::vector<Index> loads(gain_buckets, 0);
    for (Leader& leader : leaders_) {
      float sum = 0;
      for (const Cell<T>& cell : lines_[leader.line]) sum += gains[cell.at][leader.side];
      leader.bucket = bucket_of(sum / static_cast<float>(leader.load));
      loads[leader.bucket] += leader.load;
    }
    return loads;
  }

  parallel::Comm comm_;
  parallel::Halo halo_;
  std::size_t home_count_;
  const SparseLines<T>& lines_;
  double first_load_ = 0;
  std::vector<Leader> leaders_;
  /// For each touched coordinate, this rank's cells on the second side.
  Buffer<LocalIndex> on_second_;
  /// All ranks' cells on both sides.
  Buffer<LocalIndex> uses_at_home_;
  Buffer<LocalIndex> uses_;
  Random random_{mix(comm_.rank())};
};

}  // namespace

template <class T>
Bisection bisect(parallel::Comm comm, const parallel::Partition& homes,
                 const Buffer<Index>& touched, const SparseLines<T>& lines, double first_share) {
  Bisector<T> bisector(comm, homes, touched, lines, first_share);
  const int rounds =
      parallel::Nodes::of(comm).count() > 1 ? rounds_between_nodes : rounds_within_node;
  for (int round = 0; round < rounds; ++round)
    bisector.improve(2 * round < rounds ? majority_gain : uncut_gain);
  return std::move(bisector).finish();
}

template Bisection bisect(parallel::Comm, const parallel::Partition&, const Buffer<Index>&,
                          const SparseLines<float>&, double);
template Bisection bisect(parallel::Comm, const parallel::Partition&, const Buffer<Index>&,
                          const SparseLines<double>&, double);

}  // namespace blendspace::svd
