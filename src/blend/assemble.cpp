#include "blend/assemble.hpp"

#include <span>
#include <utility>

#include "core/error.hpp"
#include "core/log.hpp"

namespace blendspace::blend {
namespace {

using parallel::Comm;
using parallel::Counts;

/// Calls `visit(row, column, slot, value)` for the one or two cells of each record.
template <class Visit>
void for_each_cell(const LooseBlock& cells, std::span<const Record> records, Visit&& visit) {
  for (const Record& record : records) {
    const model::Slot slot = cells.slots[record.relation];
    visit(record.start, record.end, slot, record.weight);
    if (cells.mirrored) visit(record.end, record.start, model::mirror(slot), record.weight);
  }
}

/// For each label of each block in turn, the cells whose columns name it.
Buffer<Index> count_cells(const std::vector<LooseBlock>& blocks) {
  Buffer<Index> counts;
  for (const LooseBlock& block : blocks) {
    const std::size_t first = counts.size();
    counts.resize(first + block.labels.size(), 0);
    for (const Buffer<Record>& piece : block.pieces) {
      for_each_cell(block, piece, [&](LocalIndex, LocalIndex column, model::Slot, double) {
        ++counts[first + column];
      });
    }
  }
  return counts;
}

/// Takes one block's cells to the ranks that own their columns.
class Delivery {
 public:
  /// `ids` and `counts` are those of the block's labels.
  Delivery(const Blend& blend, std::span<const Index> ids, std::span<const Index> counts)
      : comm_(blend.comm), owners_(blend.names.owners), outboxes_(comm_.size()) {
    struct Announcement {
      Index name;
      Index cells;
    };
    std::vector<int> destinations;
    Buffer<Announcement> announcements;
    next_.assign(owners_.size() + 1, 0);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (owners_.owns(ids[i])) {
        next_[ids[i] - owners_.begin() + 1] += counts[i];
      } else if (counts[i] > 0) {
        destinations.push_back(owners_.owner(ids[i]));
        announcements.push_back({ids[i], counts[i]});
      }
    }
    for (const auto& [name, cells] : parallel::Route(comm_, destinations).send(announcements)) {
      next_[name - owners_.begin() + 1] += cells;
    }
    std::partial_sum(next_.begin(), next_.end(), next_.begin());
    result_.starts = next_;
    comm_.agree([&] { result_.entries.resize(next_.back()); });
  }

  /// Frees the block's records as it goes.
  void deliver(LooseBlock& block, std::span<const Index> ids) {
    // Where a label's columns live: a rank, and a name among those it owns.
    Buffer<std::pair<int, LocalIndex>> homes(ids.size());
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const int owner = owners_.owner(ids[i]);
      homes[i] = {owner, static_cast<LocalIndex>(ids[i] - owners_.begin(owner))};
    }
    const std::size_t rounds = comm_.max(block.pieces.size());
    block.pieces.resize(rounds);
    for (Buffer<Record>& piece : block.pieces) {
      for_each_cell(block, piece,
                    [&](LocalIndex row, LocalIndex column, model::Slot slot, double x) {
                      const auto [owner, name] = homes[column];
                      outboxes_[owner].push_back({KeyedCell::at(slot, ids[row], x).key, x, name});
                    });
      release(piece);
      flush();
    }
  }

  UnsortedBlock finish() && { return std::move(result_); }

 private:
  struct [[gnu::packed]] CellInTransit {
    std::uint64_t key;
    double value;
    LocalIndex name;
  };

  void place(std::span<const CellInTransit> cells) {
    constexpr std::size_t ahead = 16;
    KeyedCell* entries = result_.entries.data();
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (i + 2 * ahead < cells.size()) {
        __builtin_prefetch(&next_[cells[i + 2 * ahead].name]);
        __builtin_prefetch(entries + next_[cells[i + ahead].name], 1);
      }
      entries[next_[cells[i].name]++] = {cells[i].value, cells[i].key};
    }
  }

  void flush() {
    place(outboxes_[comm_.rank()]);
    outboxes_[comm_.rank()].clear();
    Counts outgoing;
    sending_.clear();
    for (Buffer<CellInTransit>& outbox : outboxes_) {
      outgoing.push_back(std::ssize(outbox));
      sending_.insert(sending_.end(), outbox.begin(), outbox.end());
      outbox.clear();
    }
    const Counts incoming = incoming_counts(comm_, outgoing);
    arrived_.resize(parallel::total(incoming));
    exchange_bytes(comm_, sizeof(CellInTransit), sending_.data(), outgoing, arrived_.data(),
                   incoming);
    place(arrived_);
  }

  Comm comm_;
  const parallel::Partition& owners_;
  std::vector<Buffer<CellInTransit>> outboxes_;
  Buffer<CellInTransit> sending_;
  Buffer<CellInTransit> arrived_;
  Buffer<std::uint64_t> next_;
  UnsortedBlock result_;
};

}  // namespace

std::vector<std::string> unite_relations(Comm comm, std::vector<std::string> mine) {
  StringTable table;
  for (const std::string& relation : mine) table.push_back(relation);
  const parallel::Dictionary united = parallel::number_strings(comm, std::move(table)).dictionary;
  if (united.owners.total() > most_relations) {
    fail(
        "there are {} distinct relations, and the limit is {}; if another column holds the "
        "relations, say so with --columns",
        with_commas(united.owners.total()), with_commas(most_relations));
  }
  mine.clear();
  for (std::size_t i = 0; i < united.owned.size(); ++i) mine.emplace_back(united.owned[i]);
  return comm.all_gather(mine);
}

model::Slot start_slot(const std::vector<std::string>& relations, std::string_view relation) {
  const auto place = std::lower_bound(relations.begin(), relations.end(), relation);
  return model::feature_slot(static_cast<std::uint32_t>(place - relations.begin()),
                             model::Side::start);
}

Blend assemble(Comm comm, std::vector<std::string> relations, std::vector<LooseBlock> blocks,
               std::span<const std::string> last_names) {
  const Buffer<Index> counts = count_cells(blocks);
  StringTable all_labels;
  std::vector<std::size_t> label_starts{0};
  for (LooseBlock& block : blocks) {
    all_labels.append(std::exchange(block.labels, {}));
    label_starts.push_back(all_labels.size());
  }
  parallel::Numbered numbered =
      parallel::number_strings(comm, std::move(all_labels), counts, last_names);
  Blend blend{comm, std::move(numbered.dictionary), std::move(relations)};
  if (blend.names.owners.total() > most_names)
    fail("there are over 2^40 labels, which is the limit");

  std::vector<UnsortedBlock> delivered;
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    LooseBlock& block = blocks[b];
    const auto of_block = [&](std::span<const Index> all) {
      return all.subspan(label_starts[b], label_starts[b + 1] - label_starts[b]);
    };
    Delivery delivery(blend, of_block(numbered.ids), of_block(counts));
    delivery.deliver(block, of_block(numbered.ids));
    UnsortedBlock& entries = delivered.emplace_back(std::move(delivery).finish());
    entries.summary = block.summary;
    entries.keeps_strongest = block.keeps_strongest;
    entries.zeros_are_placeholders =
        std::ranges::count(block.slots, model::slot_of(model::Kind::document)) > 0;
  }
  release(numbered.ids);
  add_blocks(blend, std::move(delivered));
  return blend;
}

}  // namespace blendspace::blend
