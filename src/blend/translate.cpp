#include "blend/translate.hpp"

#include <cstring>

namespace blendspace::blend {
namespace {

struct Link {
  Index to;
  double weight;
};

/// Each owned name's links, as the bytes of a string so that a Halo can carry the lists.
StringTable link_lists(const Blend& blend, const Block& links) {
  StringTable lists;
  std::vector<Link> list;
  for (std::size_t name = 0, j = 0; name < blend.owned_count(); ++name) {
    list.clear();
    if (j < links.keys.size() && name_of(links.keys[j]) == name) {
      for (std::size_t i = links.starts[j]; i < links.starts[j + 1]; ++i) {
        list.push_back({blend.touched[links.rows[i]], links.values[i]});
      }
      ++j;
    }
    lists.push_back({reinterpret_cast<const char*>(list.data()), list.size() * sizeof(Link)});
  }
  return lists;
}

template <class Visit>
void for_each_link(std::string_view list, Visit visit) {
  for (std::size_t at = 0; at < list.size(); at += sizeof(Link)) {
    Link link{};
    std::memcpy(&link, list.data() + at, sizeof link);
    visit(link);
  }
}

}  // namespace

UnsortedBlock deliver(const Blend& blend, const Buffer<AddressedCell>& cells) {
  const parallel::Partition& owners = blend.names.owners;
  std::vector<int> destinations;
  destinations.reserve(cells.size());
  for (const AddressedCell& cell : cells) destinations.push_back(owners.owner(cell.name));
  const Buffer<AddressedCell> arrived = parallel::Route(blend.comm, destinations).send(cells);

  UnsortedBlock result{.starts = Buffer<std::uint64_t>(blend.owned_count() + 1, 0),
                       .entries = Buffer<KeyedCell>(arrived.size())};
  for (const AddressedCell& cell : arrived) ++result.starts[cell.name - owners.begin() + 1];
  std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
  Buffer<std::uint64_t> next = result.starts;
  for (const AddressedCell& cell : arrived)
    result.entries[next[cell.name - owners.begin()]++] = cell.entry;
  return result;
}

void reverse_links(const Blend& blend, const Block& links, Buffer<AddressedCell>& out) {
  links.for_each_cell([&](ColumnKey key, LocalIndex row, double value) {
    out.push_back({blend.touched[row],
                   KeyedCell::at(slot_in(key), blend.names.owners.begin() + name_of(key), value)});
  });
}

void translate_columns(const Blend& blend, const Block& links, const Block& block,
                       Buffer<AddressedCell>& out) {
  const StringTable lists = link_lists(blend, links);
  block.for_each_cell([&](ColumnKey key, LocalIndex row, double value) {
    for_each_link(lists[name_of(key)], [&](Link link) {
      out.push_back(
          {link.to, KeyedCell::at(slot_in(key), blend.touched[row], link.weight * value)});
    });
  });
}

void translate_rows(const Blend& blend, const Block& links, const Block& block,
                    Buffer<AddressedCell>& out) {
  const StringTable lists = blend.halo->fetch(link_lists(blend, links));
  block.for_each_cell([&](ColumnKey key, LocalIndex row, double value) {
    for_each_link(lists[row], [&](Link link) {
      out.push_back({blend.names.owners.begin() + name_of(key),
                     KeyedCell::at(slot_in(key), link.to, link.weight * value)});
    });
  });
}

}  // namespace blendspace::blend
