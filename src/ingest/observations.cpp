#include "ingest/collector.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "parallel/join.hpp"

namespace blendspace::ingest {
namespace {

std::string group_of(std::string_view name, std::string_view variable) {
  return fmt::format("{}\n{}", without_repeat_number(name), variable);
}

/// The earlier rows that have one of the new rows' first variables. They have no place, and so sort
/// before the new ones.
void add_earlier_rows(parallel::Comm comm, const Records& earlier, const ObservedRows& observations,
                      bool transposed, StringPairs& members) {
  std::set<std::string> distinct;
  for (std::size_t i = 0; i < observations.places.size(); ++i)
    distinct.emplace(observations.places.keys[i]);
  const std::vector<std::string> variables =
      comm.all_gather(std::vector(distinct.begin(), distinct.end()));
  std::vector<bool> is_first(earlier.labels.size());
  for (std::size_t i = 0; i < is_first.size(); ++i)
    is_first[i] = std::ranges::count(variables, earlier.labels[i]) > 0;
  earlier.for_each([&](const Record& cell) {
    const auto [row, variable] =
        transposed ? std::pair(cell.end, cell.start) : std::pair(cell.start, cell.end);
    if (is_first[variable])
      members.push_back(group_of(earlier.labels[row], earlier.labels[variable]),
                        fmt::format("\n{}", earlier.labels[row]));
  });
}

}  // namespace

std::string_view without_repeat_number(std::string_view label) {
  for (std::size_t open = 0; label.ends_with(')') &&
                             (open = label.rfind(" (")) != std::string_view::npos &&
                             label.find_first_not_of("0123456789", open + 2) == label.size() - 1;)
    label = label.substr(0, open);
  return label;
}

Index number_repeats(parallel::Comm comm, Records& records, const ObservedRows& observations,
                     const Records* earlier, bool transposed) {
  if (!comm.any(!observations.labels.empty())) return 0;
  // Each member is its place, a line break and its name.
  StringPairs members;
  for (std::size_t i = 0; i < observations.labels.size(); ++i) {
    const std::string_view name = records.labels[observations.labels[i]];
    members.push_back(group_of(name, observations.places.keys[i]),
                      fmt::format("{}\n{}", observations.places.values[i], name));
  }
  if (earlier != nullptr) add_earlier_rows(comm, *earlier, observations, transposed, members);

  StringPairs renamed;
  parallel::for_each_key(comm, members, [&](std::string_view /*group*/, Values group) {
    if (group.size() == 1) return;
    std::set<std::string, std::less<>> taken;
    for (const std::string_view member : group) taken.emplace(member.substr(member.find('\n') + 1));
    std::map<std::string_view, Index> last_numbers;
    for (const std::string_view member : group) {
      const std::string_view place = member.substr(0, member.find('\n'));
      const auto [last, is_first] = last_numbers.try_emplace(member.substr(place.size() + 1), 1);
      if (is_first || place.empty()) continue;
      std::string name;
      do {
        name = fmt::format("{} ({})", last->first, ++last->second);
      } while (!taken.insert(name).second);
      renamed.push_back(place, name);
    }
  });

  const StringTable names = parallel::first_values(comm, renamed, observations.places.values);
  const StringTable written = std::exchange(records.labels, {});
  for (std::size_t i = 0, next = 0; i < written.size(); ++i) {
    const bool is_row = next < names.size() && observations.labels[next] == i;
    const std::string_view name = is_row ? names[next++] : "";
    records.labels.push_back(name.empty() ? written[i] : name);
  }
  return comm.sum(std::ssize(renamed));
}

}  // namespace blendspace::ingest
