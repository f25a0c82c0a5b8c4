#pragma once

#include "pipeline/prepared.hpp"

namespace blendspace::pipeline {

/// Collective. Counts each source's labels and those it shares with each other source, logs them,
/// and warns of a source that meets almost nothing.
void measure_overlap(Prepared& prepared);

}  // namespace blendspace::pipeline
