#pragma once

#include "blend/blend.hpp"

namespace blendspace::blend {

/// Collective. Counts each source's labels and those it shares with each other source, logs them,
/// and warns of a source that meets almost nothing.
void measure_overlap(const Blend& blend, model::Description& description);

}  // namespace blendspace::blend
