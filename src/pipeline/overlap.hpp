#pragma once

#include "blend/blend.hpp"

namespace blendspace::pipeline {

/// Collective. Counts each source's labels and those it shares with each other source, logs them,
/// and warns of a source that meets almost nothing.
void measure_overlap(const blend::Blend& blend, model::Description& description);

}  // namespace blendspace::pipeline
