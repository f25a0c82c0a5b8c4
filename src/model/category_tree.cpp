#include "model/category_tree.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "core/error.hpp"
#include "core/sorted.hpp"
#include "core/strings.hpp"

namespace blendspace::model {

void CategoryTree::index_names() {
  by_name.resize(size());
  std::iota(by_name.begin(), by_name.end(), 0);
  std::ranges::stable_sort(by_name, {}, [&](Index c) { return std::string_view(names[c]); });
}

Index CategoryTree::find(std::string_view id) const {
  const auto found = std::lower_bound(ids.begin(), ids.end(), id);
  if (found != ids.end() && *found == id) return found - ids.begin();
  const auto named = with_key(by_name, id, [&](Index c) { return std::string_view(names[c]); });
  if (named.size() > 1)
    fail("the categories {} and {} are both named '{}'; give the id of the one that is meant",
         ids[named[0]], ids[named[1]], id);
  return named.empty() ? -1 : named[0];
}

std::vector<std::string> CategoryTree::labels_in(std::string_view written) const {
  if (!written.starts_with(list_mark)) return {std::string(written)};
  const std::string_view list = written.substr(1);
  std::vector<std::size_t> ends;
  for (std::size_t at = 0; (at = list.find_first_of(",;|", at)) != std::string_view::npos; ++at)
    ends.push_back(at);
  ends.push_back(list.size());

  // No label has more parts than this, and looking further would take quadratic time.
  constexpr std::size_t most_parts = 16;
  std::vector<std::string> labels;
  for (std::size_t first = 0, start = 0; first < ends.size();) {
    const auto up_to = [&](std::size_t part) {
      return trimmed(list.substr(start, ends[part] - start));
    };
    std::size_t last = std::min(ends.size(), first + most_parts) - 1;
    while (last > first && find(up_to(last)) < 0) --last;
    if (!up_to(last).empty()) labels.emplace_back(up_to(last));
    start = ends[last] + 1;
    first = last + 1;
  }
  return labels;
}

std::vector<Index> CategoryTree::lineage(Index category) const {
  std::vector<Index> all{category};
  std::unordered_set<Index> seen{category};
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (const Index parent : parents[all[i]]) {
      if (seen.insert(parent).second) all.push_back(parent);
    }
  }
  return all;
}

}  // namespace blendspace::model
