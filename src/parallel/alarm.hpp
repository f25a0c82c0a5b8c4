#pragma once

#include <vector>

#include "parallel/comm.hpp"

namespace blendspace::parallel {

/// Collective. As `Comm::agree`, for long work: once a rank has failed, the function that `step`
/// is given returns true on all others, so that they can stop early.
void agree_promptly(Comm comm,
                    const std::function<void(const std::function<bool()>& another_failed)>& step);

}  // namespace blendspace::parallel
