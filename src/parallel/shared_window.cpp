#include "parallel/shared_window.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <atomic>
#include <random>

#include "core/temporary.hpp"

namespace blendspace::parallel {
namespace {

/// Whether as much again would be left for MPI. A tmpfs without a limit has no blocks.
bool can_spare(std::size_t bytes) {
  struct statvfs space {};
  return statvfs("/dev/shm", &space) == 0 &&
         (space.f_blocks == 0 || space.f_bavail * space.f_frsize >= 2 * bytes);
}

}  // namespace

// MPI_Win_allocate_shared would do, if it failed on all ranks alike and claimed its pages. Open
// MPI's leaves the other ranks waiting when the first finds /dev/shm too small.
std::unique_ptr<SharedWindow> SharedWindow::open(Comm node) {
  const std::size_t bytes = node.size() * rank_bytes;
  if (node.any(!can_spare(bytes))) return nullptr;
  const std::string name =
      node.broadcast(fmt::format("/blendspace-{}-{:08x}", getpid(), std::random_device()()));
  const RemovedOnSignal meanwhile("/dev/shm" + name);
  const int descriptor = shm_open(name.c_str(), O_CREAT | O_RDWR, 0600);
  // Each rank claims its own pages, so that they lie in the memory of its socket.
  const bool has_room =
      descriptor >= 0 &&
      posix_fallocate(descriptor, static_cast<off_t>(node.rank() * rank_bytes), rank_bytes) == 0;
  const bool all_have_room = !node.any(!has_room);
  // Ranks in containers of their own may each have made a file of that name.
  const bool is_shared =
      all_have_room && lseek(descriptor, 0, SEEK_END) == static_cast<off_t>(bytes);
  void* memory = is_shared ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                           : MAP_FAILED;
  shm_unlink(name.c_str());
  if (descriptor >= 0) close(descriptor);
  std::unique_ptr<SharedWindow> window(memory != MAP_FAILED ? new SharedWindow(node, memory)
                                                            : nullptr);
  return node.any(!window) ? nullptr : std::move(window);
}

SharedWindow::~SharedWindow() { munmap(memory_, node_.size() * rank_bytes); }

void SharedWindow::flip() {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  node_.barrier();
  std::atomic_thread_fence(std::memory_order_seq_cst);
  writing_ = 1 - writing_;
}

}  // namespace blendspace::parallel
