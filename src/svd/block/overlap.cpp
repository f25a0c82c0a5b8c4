#include "svd/block/overlap.hpp"

namespace blendspace::linalg {

template <class T>
Shifts into_shifts(parallel::Comm comm, const Layout& layout, const Lines<T>& lines,
                   Buffer<LocalIndex> order) {
  const parallel::Nodes& nodes = parallel::Nodes::of(comm);
  if (nodes.count() == 1) return {.between = std::move(order)};
  std::vector<bool> is_far(layout.owned.size(), false);
  for (const Index ghost : layout.ghosts)
    is_far.push_back(!nodes.is_here(layout.owners.owner(ghost)));
  std::vector<bool> must_wait(lines.size());
  Index free_cells = 0;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    must_wait[line] =
        std::ranges::any_of(lines[line], [&](const Cell<T>& cell) { return is_far[cell.at]; });
    if (!must_wait[line]) free_cells += std::ssize(lines[line]);
  }

  const Index shift_cells = nodes.here().min(free_cells) / 2;
  Shifts shifts;
  Index taken = 0;
  for (const LocalIndex line : order) {
    if (must_wait[line] || taken >= 2 * shift_cells) {
      shifts.between.push_back(line);
      continue;
    }
    (taken < shift_cells ? shifts.while_fetching : shifts.while_returning).push_back(line);
    taken += std::ssize(lines[line]);
  }
  return shifts;
}

template Shifts into_shifts(parallel::Comm, const Layout&, const Lines<float>&, Buffer<LocalIndex>);
template Shifts into_shifts(parallel::Comm, const Layout&, const Lines<double>&,
                            Buffer<LocalIndex>);

}  // namespace blendspace::linalg
