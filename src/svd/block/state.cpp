#include "svd/block/state.hpp"

#include "svd/block/solver.hpp"

namespace blendspace::svd {
namespace {

/// Visits the state's numbers in their stored order.
template <class L, class C, class Visit>
void for_each_number(L& lanczos, C& state, Visit visit) {
  std::apply(
      [&](auto&... numbers) { (visit(numbers), ...); },
      std::tie(lanczos.filter.degree, lanczos.filter.cut, lanczos.dominant_panels, state.stage,
               state.plan.filter.degree, state.plan.filter.cut, state.plan.last_wanted,
               state.tolerance, state.iterations, state.steps, state.next_check));
}

std::string panel_path(const char* group, std::size_t panel) {
  return group + std::to_string(panel);
}

}  // namespace

bool saved_is_precise(const parallel::ArraySource& saved) { return saved.has("/block/precise"); }

std::optional<Index> saved_classes(const parallel::ArraySource& saved) {
  if (!saved.has("/block/classes")) return std::nullopt;
  return saved.read<Index>("/block/classes").at(0);
}

template <class T>
void save_state(parallel::ArraySink& sink, const Lanczos<T>& lanczos, const SolverState& state) {
  std::vector<double> numbers;
  for_each_number(lanczos, state,
                  [&](auto number) { numbers.push_back(static_cast<double>(number)); });
  sink.write_once("/block/numbers", numbers);
  sink.write_once("/block/seed", std::array{lanczos.seed});
  if (std::is_same_v<T, double>) sink.write_once("/block/precise", std::array{Index{1}});
  const Twins& twins = *lanczos.gram.twins();
  if (twins.merges()) sink.write_once("/block/classes", std::array{twins.classes.total()});
  sink.write_once("/block/locked_values", lanczos.locked_values);
  sink.write_once("/block/projected",
                  std::span(lanczos.projected.data(), lanczos.projected.size()));
  const auto save_panels = [&](const char* group, const std::vector<Panel<T>>& panels) {
    for (std::size_t p = 0; p < panels.size(); ++p)
      sink.write(panel_path(group, p), twins.expanded(lanczos.gram.natural(panels[p])), lanes);
  };
  save_panels("/block/locked/", lanczos.locked);
  save_panels("/block/basis/", lanczos.basis);
}

template <class T>
void load_state(const parallel::ArraySource& saved, Lanczos<T>& lanczos, SolverState& state) {
  const linalg::TallMatrix& matrix = lanczos.gram.matrix();
  const auto load_panels = [&](const char* group, std::vector<Panel<T>>& panels) {
    while (saved.has(panel_path(group, panels.size()))) {
      Panel<T> panel;
      matrix.comm.agree([&] {
        panel = saved.read<T>(panel_path(group, panels.size()), matrix.coordinates.begin(),
                              matrix.coordinates.size());
      });
      panels.push_back(lanczos.gram.placed_means(std::move(panel)));
    }
  };
  load_panels("/block/locked/", lanczos.locked);
  load_panels("/block/basis/", lanczos.basis);
  matrix.comm.agree([&] {
    const Buffer<double> numbers = saved.read<double>("/block/numbers");
    std::size_t next = 0;
    for_each_number(lanczos, state,
                    [&]<class N>(N& number) { number = static_cast<N>(numbers.at(next++)); });
    lanczos.seed = saved.read<std::uint64_t>("/block/seed").at(0);
    const Buffer<double> values = saved.read<double>("/block/locked_values");
    lanczos.locked_values.assign(values.begin(), values.end());
    const Index size = std::ssize(lanczos.basis) * lanes;
    lanczos.projected.resize(size, size - lanes);
    saved.read_into("/block/projected", Element::float64, 0, lanczos.projected.size(),
                    lanczos.projected.data());
  });
}

template void save_state(parallel::ArraySink&, const Lanczos<float>&, const SolverState&);
template void save_state(parallel::ArraySink&, const Lanczos<double>&, const SolverState&);
template void load_state(const parallel::ArraySource&, Lanczos<float>&, SolverState&);
template void load_state(const parallel::ArraySource&, Lanczos<double>&, SolverState&);

}  // namespace blendspace::svd
