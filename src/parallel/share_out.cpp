#include "parallel/share_out.hpp"

#include <algorithm>
#include <utility>

#include "core/log.hpp"

namespace blendspace::parallel {
namespace {

/// A rank may come late to a meeting by the time of a unit, so long units make meetings rarer.
constexpr double shortest_stint_seconds = 0.5;
constexpr double longest_stint_seconds = 10;
constexpr double units_in_stint = 20;

}  // namespace

void share_out(Comm comm, const std::string& activity, Index count,
               const std::function<void(Index)>& work, const std::function<void(Index)>& pause,
               Index first) {
  Progress progress(activity);
  Index next = first + (comm.rank() + comm.size() - rank_of_unit(comm, first)) % comm.size();
  Index finished = 0;
  double stint = shortest_stint_seconds;
  for (Index done = first; done < count;) {
    const Stopwatch watch;
    double longest_unit = 0;
    comm.agree([&] {
      for (double now = 0; next < count && now < stint; next += comm.size(), ++finished) {
        work(next);
        const double before = std::exchange(now, watch.seconds());
        longest_unit = std::max(longest_unit, now - before);
      }
    });
    stint = std::clamp(units_in_stint * comm.max(longest_unit), shortest_stint_seconds,
                       longest_stint_seconds);
    done = std::min(count, comm.min(next));
    progress.update(static_cast<double>(first + comm.sum(finished)), static_cast<double>(count));
    if (pause) pause(done);
  }
}

}  // namespace blendspace::parallel
