#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "blend/assemble.hpp"
#include "blend/steps.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/strings.hpp"

namespace blendspace::blend {
namespace {

using Marks = Buffer<std::uint8_t>;

/// The first few marked labels, without their source's prefix.
std::string examples(const Blend& blend, const Marks& marked) {
  constexpr std::size_t shown = 3;
  std::vector<std::string> labels;
  for (std::size_t name = 0; name < blend.owned_count() && labels.size() < shown; ++name) {
    const std::string_view label = blend.names.owned[name];
    if (marked[blend.first_owned + name] != 0)
      labels.push_back(fmt::format("'{}'", label.substr(label.find(':') + 1)));
  }
  labels = blend.comm.all_gather(labels);
  labels.resize(std::min(labels.size(), shown));
  return join(labels, ", ");
}

/// Drops the pairs that name a concept which its source lacks, and counts the rest. Then it drops
/// the non-matches, which link nothing. Returns the counts in words.
std::string match_links(const Blend& blend, const recipe::Recipe& recipe,
                        const recipe::Bridge& bridge, Block& links) {
  const Marks in_from = rows_of(blend, blend.blocks[recipe.source_index(bridge.from)]);
  const Marks in_to = rows_of(blend, blend.blocks[recipe.source_index(bridge.to)]);
  const Marks left = rows_of(blend, links);
  Marks right(blend.touched.size(), 0);
  for (const ColumnKey key : links.keys) right[blend.first_owned + name_of(key)] = 1;

  const auto count = [&](bool are_links) {
    return blend.comm.sum<Index>(std::ranges::count_if(
        links.values, [&](double value) { return (value > 0) == are_links; }));
  };
  const Index given = count(true);
  const Index given_non_matches = count(false);
  keep_cells(links, [&](ColumnKey key, LocalIndex row, double /*value*/) {
    return in_from[row] != 0 && in_to[blend.first_owned + name_of(key)] != 0;
  });
  const Index matched = count(true);
  const Index non_matches = count(false);
  keep_cells(links, [](ColumnKey /*key*/, LocalIndex /*row*/, double value) { return value > 0; });
  if (given == 0)
    log::warn(
        fmt::format("{} has no links, so it only keeps {} and {} apart; `blendspace align "
                    "--spelling` can find some",
                    bridge.path, bridge.from, bridge.to));
  if (matched == 0 && (given > 0 || (non_matches == 0 && given_non_matches > 0))) {
    std::vector<std::string> shown;
    for (const Marks* marked : {&left, &in_from, static_cast<const Marks*>(&right), &in_to})
      shown.push_back(examples(blend, *marked));
    fail(
        "no link in {} joins a concept of {} to one of {}. Its first column has {} where {} has "
        "{}; its second has {} where {} has {}. Check the order of the columns, or try --labels "
        "fold",
        bridge.path, bridge.from, bridge.to, shown[0], bridge.from, shown[1], shown[2], bridge.to,
        shown[3]);
  }
  std::string account = fmt::format("bridge {}: {} of {} links match a concept on both sides",
                                    bridge.name(), with_commas(matched), with_commas(given));
  if (given_non_matches > 0)
    account += fmt::format(", and {} of {} marked as no match", with_commas(non_matches),
                           counted(given_non_matches, "pair"));
  log::note(account);
  return account;
}

/// Each bridge needs exactly one of its two sources transposed.
void choose_sides(const recipe::Recipe& recipe, std::span<model::SourceSummary> sources) {
  std::vector<std::optional<bool>> transposed(recipe.sources.size());
  std::vector<recipe::Bridge> open = recipe.bridges;
  while (!open.empty()) {
    auto next = std::ranges::find_if(open, [&](const recipe::Bridge& bridge) {
      return transposed[recipe.source_index(bridge.from)] ||
             transposed[recipe.source_index(bridge.to)];
    });
    if (next == open.end()) next = open.begin();
    std::optional<bool>& from = transposed[recipe.source_index(next->from)];
    std::optional<bool>& to = transposed[recipe.source_index(next->to)];
    if (!from) from = to.has_value() && !*to;
    if (!to) to = !*from;
    if (*from == *to) {
      fail<UsageError>(
          "the bridge {} closes a ring of an odd number of sources, which the transposed "
          "layout cannot hold; choose --bridge-layout normal",
          next->name());
    }
    open.erase(next);
  }
  for (std::size_t s = 0; s < transposed.size(); ++s) {
    sources[s].transposed = transposed[s].value_or(false);
  }
}

void lay_transposed(Blend& blend, const recipe::Recipe& recipe,
                    std::span<model::SourceSummary> sources) {
  choose_sides(recipe, sources);
  std::vector<bool> turned;
  for (const Block& block : blend.blocks) {
    const std::size_t source = recipe.source_index(recipe.owner_of(block.summary.name).name);
    turned.push_back(sources[source].transposed);
  }
  blend = transpose_blocks(std::move(blend), turned);
}

/// Cells are carried across *links*: a block with one column for each name that is linked, whose
/// rows are the names it is linked to.
struct Link {
  Index to;
  double weight;
};

/// A cell on its way to the rank that owns `name`, the global name of its column.
struct AddressedCell {
  Index name;
  KeyedCell entry;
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

/// Collective. Takes each cell to its owner.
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

/// Local. Appends the links, each turned round.
void reverse_links(const Blend& blend, const Block& links, Buffer<AddressedCell>& out) {
  links.for_each_cell([&](ColumnKey key, LocalIndex row, double value) {
    out.push_back({blend.touched[row],
                   KeyedCell::at(slot_in(key), blend.names.owners.begin() + name_of(key), value)});
  });
}

/// Local. Appends a copy of each column of `block` under every name that its own is linked to.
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

/// Collective. Appends a copy of each row of `block` under every name that it is linked to.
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

/// A word with many translations says less through each.
void normalize_links(const Blend& blend, Block& links) {
  Buffer<double> degrees(blend.touched.size(), 0.0);
  for (const LocalIndex row : links.rows) ++degrees[row];
  blend.combine_rows(degrees);
  for (std::size_t j = 0; j < links.keys.size(); ++j) {
    const auto own = static_cast<double>(links.starts[j + 1] - links.starts[j]);
    for (std::size_t i = links.starts[j]; i < links.starts[j + 1]; ++i)
      links.values[i] /= std::sqrt(own * degrees[links.rows[i]]);
  }
}

/// Replaces the links at `place` by cells that were carried across them.
void lay_untransposed(Blend& blend, const recipe::Recipe& recipe, const recipe::Bridge& bridge,
                      std::size_t place) {
  const auto append = [&](const Buffer<AddressedCell>& cells) {
    std::vector<UnsortedBlock> entries;
    entries.push_back(deliver(blend, cells));
    add_blocks(blend, std::move(entries));
    Block block = std::move(blend.blocks.back());
    blend.blocks.pop_back();
    return block;
  };
  Buffer<AddressedCell> cells;
  if (recipe.bridge_layout == recipe::BridgeLayout::normal) {
    translate_rows(blend, blend.blocks[place], blend.blocks[recipe.source_index(bridge.to)], cells);
  } else {
    normalize_links(blend, blend.blocks[place]);
    reverse_links(blend, blend.blocks[place], cells);
    const Block reversed = append(std::exchange(cells, {}));
    for (const Block& block : blend.blocks) {
      if (block.summary.role != model::BlockRole::neighbours) continue;
      if (block.summary.name != bridge.to && block.summary.name != bridge.from) continue;
      const Block& links = block.summary.name == bridge.to ? blend.blocks[place] : reversed;
      translate_columns(blend, links, block, cells);
      translate_rows(blend, links, block, cells);
    }
  }
  Block laid = append(cells);
  laid.summary = blend.blocks[place].summary;
  blend.blocks[place] = std::move(laid);
}

}  // namespace

void lay_bridges(Blend& blend, const recipe::Recipe& recipe, model::Description& description) {
  const bool transposed = recipe.bridge_layout == recipe::BridgeLayout::transposed;
  for (std::size_t b = 0; b < recipe.bridges.size(); ++b) {
    const std::size_t place = recipe.sources.size() + b;
    description.notes.push_back(match_links(blend, recipe, recipe.bridges[b], blend.blocks[place]));
    if (!transposed) lay_untransposed(blend, recipe, recipe.bridges[b], place);
  }
  if (transposed) lay_transposed(blend, recipe, description.sources);
}

}  // namespace blendspace::blend
