#pragma once

namespace blendspace {

/// While one lives, the large Buffers that this thread frees are kept for requests of the same
/// size, which spares the system clearing them. A request of another size frees them all first, so
/// the peak does not grow.
class PageRecycling {
 public:
  PageRecycling();
  PageRecycling(const PageRecycling&) = delete;
  PageRecycling& operator=(const PageRecycling&) = delete;
  ~PageRecycling();
};

}  // namespace blendspace
