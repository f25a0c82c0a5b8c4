#include "commands/ranks.hpp"

#include <cblas.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>

#include "core/log.hpp"
#include "core/memory.hpp"
#include "core/strings.hpp"
#include "core/threads.hpp"

namespace blendspace::commands {

void claim_blas_buffer() {
  // Beside the buffer, for the parts of MPI that are loaded as it starts, and for small data.
  constexpr double least_spare_bytes = 64 << 20;
  static std::atomic<bool> is_claimed = false;
  const double room = address_space_left();
  if (is_claimed || std::isinf(room)) return;
  if (const double lacking = blas_buffer_bytes + least_spare_bytes - room; lacking > 0)
    fail(
        "the limit on this process's memory is too low; raise `ulimit -v` or `ulimit -d` by at "
        "least {}",
        in_bytes(lacking));
  // Unlike a small product of two matrices, this never does without the buffer.
  const float one = 1;
  float square = 0;
  cblas_ssyrk(CblasRowMajor, CblasUpper, CblasTrans, 1, 1, 1, &one, 1, 0, &square, 1);
  is_claimed = true;
}

void start_blas_threads() {
  // Its threads map their buffers when they like, and by then the room may be gone.
  if (!std::isinf(address_space_left())) return;
  Index wanted = available_cores();
  for (const char* name : {"OPENBLAS_NUM_THREADS", "GOTO_NUM_THREADS", "OMP_NUM_THREADS"}) {
    const char* text = std::getenv(name);
    if (const Index count = parse_integer(text != nullptr ? text : "").value_or(0); count > 0) {
      wanted = std::min(wanted, count);
      break;
    }
  }
  // It would wait for ever for a thread that did not start, so it gets none near the limit.
  const int further = static_cast<int>(wanted) - 1;
  if (further > 0 && threads_that_start(2 * further) == 2 * further)
    openblas_set_num_threads(1 + further);
}

}  // namespace blendspace::commands
