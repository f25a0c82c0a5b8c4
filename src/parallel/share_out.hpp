#pragma once

#include <functional>
#include <string>

#include "parallel/comm.hpp"

namespace blendspace::parallel {

/// The rank that `share_out` gives a unit to.
inline int rank_of_unit(Comm comm, Index unit) { return static_cast<int>(unit % comm.size()); }

/// Collective. Calls `work` with each of this rank's units of work, from `first` up to `count`.
/// They are dealt round robin, since costly ones often lie together, and should be of about equal
/// load.
///
/// The ranks meet by the clock, so that they hardly wait for each other. At each meeting a failure
/// on one ends them all, the progress of all is shown, and `pause` is called with the unit before
/// which all are done. Some later ones may be done too.
void share_out(Comm comm, const std::string& activity, Index count,
               const std::function<void(Index unit)>& work,
               const std::function<void(Index done)>& pause = {}, Index first = 0);

}  // namespace blendspace::parallel
