// Prints this machine's memory bandwidth and float32 matrix-multiply rate on one core, and the
// rates of the solver's dense loops beside them.
#include "core/log.hpp"
#include "linalg/panel.hpp"
#include "parallel/runtime.hpp"

#include <cblas.h>
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <vector>

namespace {

/// In units of 1e9 a second, at the best of five runs.
double rate(double amount, const std::function<void()>& work) {
  double best = 0;
  for (int run = 0; run < 5; ++run) {
    const blendspace::Stopwatch watch;
    work();
    best = std::max(best, amount / watch.seconds() / 1e9);
  }
  return best;
}

}  // namespace

int main() {
  using namespace blendspace;
  const parallel::Runtime runtime;
  openblas_set_num_threads(1);
  constexpr int count = 1 << 26;
  Buffer<float> x(count, 1.0F);
  Buffer<float> y(count, 1.0F);
  fmt::print("memory, read        {:6.1f} GB/s\n", rate(8.0 * count, [&] {
               y[0] = cblas_sdot(count, x.data(), 1, y.data(), 1) / count;
             }));
  constexpr int n = 2000;
  fmt::print("sgemm               {:6.1f} GFLOP/s\n", rate(2.0 * n * n * n, [&] {
               cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, x.data(), n,
                           x.data(), n, 0, y.data(), n);
             }));
  constexpr Index rows = 160'000;
  constexpr Index panels = 12;
  const std::vector basis(panels, linalg::Panel<float>(rows * linalg::lanes, 0.5F));
  linalg::Panel<float> next(rows * linalg::lanes, 0.5F);
  const auto show = [](const char* name, double flops) {
    fmt::print("{:<20}{:6.1f} GFLOP/s, reading {:.1f} GB/s\n", name, flops, flops / 8);
  };
  constexpr double flops = 2.0 * rows * panels * linalg::lanes * linalg::lanes;
  show("inner products", rate(flops, [&] {
         linalg::inner_products(parallel::Comm::world(), linalg::list_of<float>(basis), next);
       }));
  const linalg::Dense mixing = linalg::Dense::Ones(panels * linalg::lanes, linalg::lanes);
  show("combining panels", rate(flops, [&] {
         linalg::combine<float>(linalg::list_of<float>(basis), mixing, {&next, 1});
       }));
}
