#pragma once

namespace blendspace {

/// Some libraries act as they are loaded, before `main`, so the process is guarded against them
/// from its very start. This gives it back what it was started with.
void end_loading();

}  // namespace blendspace
