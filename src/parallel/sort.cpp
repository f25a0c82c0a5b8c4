#include <endian.h>

#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cstring>
#include <limits>

#include "core/error.hpp"
#include "parallel/dictionary.hpp"

namespace blendspace::parallel {
namespace {

constexpr std::size_t digit_bytes = 7;
constexpr std::uint64_t continues = digit_bytes + 1;

struct SortKey {
  std::uint64_t digit;
  LocalIndex string;
  bool repeats_previous;
};

/// Seven bytes from `depth` on, and then how many are left. Comparing these integers touches each
/// string once a level, where comparing strings would miss the cache at every step.
std::uint64_t digit_at(std::string_view text, std::size_t depth) {
  const std::size_t left = text.size() - depth;
  std::uint64_t bytes = 0;
  if (left > 0) std::memcpy(&bytes, text.data() + depth, std::min(left, digit_bytes));
  return be64toh(bytes) | std::min<std::uint64_t>(left, continues);
}

void sort_items(const StringTable& strings, Buffer<SortKey>& items) {
  struct Run {
    SortKey* begin;
    SortKey* end;
    std::size_t depth;
  };
  std::vector<Run> unsorted{{items.data(), items.data() + items.size(), 0}};
  while (!unsorted.empty()) {
    const Run run = unsorted.back();
    unsorted.pop_back();
    for (SortKey* item = run.begin; item != run.end; ++item) {
      item->digit = digit_at(strings[item->string], run.depth);
    }
    boost::sort::pdqsort_branchless(
        run.begin, run.end, [](const SortKey& a, const SortKey& b) { return a.digit < b.digit; });
    for (SortKey *first = run.begin, *last = first; first != run.end; first = last) {
      while (last != run.end && last->digit == first->digit) ++last;
      if (last - first == 1) continue;
      if ((first->digit & 0xff) == continues) {
        unsorted.push_back({first, last, run.depth + digit_bytes});
      } else {
        for (SortKey* item = first + 1; item != last; ++item) item->repeats_previous = true;
      }
    }
  }
}

}  // namespace

SortedStrings sort_distinct(const StringTable& strings) {
  if (strings.size() >= std::numeric_limits<LocalIndex>::max()) {
    fail("one rank holds over 4 billion labels; use more ranks");
  }
  Buffer<SortKey> items(strings.size());
  for (LocalIndex i = 0; i < items.size(); ++i) items[i] = {0, i, false};
  sort_items(strings, items);

  SortedStrings sorted;
  sorted.places.resize(strings.size());
  sorted.distinct.bytes.reserve(strings.bytes.size());
  sorted.distinct.offsets.reserve(strings.size() + 1);
  for (const SortKey& item : items) {
    if (!item.repeats_previous) sorted.distinct.push_back(strings[item.string]);
    sorted.places[item.string] = static_cast<LocalIndex>(sorted.distinct.size() - 1);
  }
  return sorted;
}

}  // namespace blendspace::parallel
