#include "blend/stored.hpp"

#include <tsl/robin_map.h>

#include <cstdint>
#include <limits>
#include <map>

#include "core/sorted.hpp"
#include "model/schema.hpp"

namespace blendspace::blend {
namespace {

using parallel::ArraySink;
using parallel::ArraySource;
using parallel::Partition;

/// Writes `value(i)` for each of this rank's `count` entries, without holding them.
template <class T, class Value>
void write_each(ArraySink& sink, const std::string& path, std::size_t count, Value value) {
  sink.stream(path, element_of<T>(), static_cast<Index>(count), ArraySink::flat,
              [&](Index first, Index length, void* out) {
                for (Index i = 0; i < length; ++i)
                  static_cast<T*>(out)[i] = static_cast<T>(value(first + i));
              });
}

using model::named_part;

std::uint16_t kind_code(model::Kind kind, std::string_view name,
                        std::span<const model::SourceSummary> sources) {
  return static_cast<std::uint16_t>((model::source_keeping(name, sources) + 1) << 8 |
                                    static_cast<int>(kind));
}

/// Features and neighbour columns are rows in a transposed source, and only their labels have tabs.
model::Kind row_kind(std::string_view label) {
  if (label.find('\t') == std::string_view::npos) return model::Kind::concept_label;
  return label.starts_with("\t\t") ? model::Kind::neighbour : model::Kind::feature;
}

void save_column_labels(ArraySink& sink, const Blend& blend, const Axes& axes) {
  const std::string table = model::schema::column_labels;
  Buffer<std::uint64_t> offsets{0};
  offsets.reserve(axes.keys.size() + 1);
  for (const ColumnKey key : axes.keys)
    offsets.push_back(offsets.back() + ColumnLabel(blend, key).size());
  sink.write_offsets(table + "/offsets", offsets);
  std::string spelt;
  sink.stream(table + "/bytes", Element::uint8, static_cast<Index>(offsets.back()), ArraySink::flat,
              [&](std::uint64_t first, std::uint64_t count, void* out) {
                std::size_t j = std::ranges::upper_bound(offsets, first) - offsets.begin() - 1;
                const std::size_t skip = first - offsets[j];
                for (spelt.clear(); spelt.size() < skip + count; ++j) {
                  ColumnLabel(blend, axes.keys[j]).append_to(spelt);
                }
                spelt.copy(static_cast<char*>(out), count, skip);
              });
}

void save_contradictions(ArraySink& sink, const model::schema::BlockPaths& path, const Blend& blend,
                         const Block& block) {
  const Index first_cell = Partition::from_local_size(blend.comm, std::ssize(block.rows)).begin();
  Buffer<Index> cells;
  Buffer<double> weights;
  for (std::size_t j = 0; j < block.keys.size() && !block.contradictions.empty(); ++j) {
    for (std::size_t i = block.starts[j]; i < block.starts[j + 1]; ++i) {
      const SignedWeights support = support_of(blend, block, j, i);
      if (!support.is_contradiction()) continue;
      cells.push_back(first_cell + static_cast<Index>(i));
      weights.insert(weights.end(), {support.asserted, support.denied});
    }
  }
  if (!blend.comm.any(!cells.empty())) return;
  sink.write(path.contradicted_cells, cells);
  sink.write(path.contradicted_weights, weights, 2);
}

void save_block(ArraySink& sink, const model::schema::BlockPaths& path, const Blend& blend,
                const Axes& axes, const Block& block) {
  const Buffer<LocalIndex> places = column_places(axes, block);
  write_each<Index>(sink, path.columns, places.size(),
                    [&](Index j) { return axes.columns.begin() + places[j]; });
  sink.write_offsets(path.starts, block.starts);
  const auto row = [&](Index i) { return axes.row_of[block.rows[i]]; };
  if (axes.row_count() <= std::numeric_limits<std::uint32_t>::max()) {
    write_each<std::uint32_t>(sink, path.rows, block.rows.size(), row);
  } else {
    write_each<Index>(sink, path.rows, block.rows.size(), row);
  }
  sink.write(path.values, block.values);
  save_contradictions(sink, path, blend, block);
  sink.write(path.column_scales, block.column_scales);
  Buffer<double> row_scales;
  for (std::size_t i = blend.first_owned; i < blend.first_owned + blend.owned_count(); ++i) {
    if (axes.row_of[i] >= 0) row_scales.push_back(block.row_scales[i]);
  }
  sink.write(path.row_scales, row_scales);
}

/// How many of an ascending array's first `count` entries lie below `cell`, without reading all.
Index count_below(const ArraySource& source, const std::string& path, Index count, Index cell) {
  return bisect(0, count, [&](Index i) { return source.read<Index>(path, i, 1)[0] < cell; });
}

/// Reads columns first..last of a block. A record's `start` is left as a position in `rows`.
class BlockLoader {
 public:
  BlockLoader(const ArraySource& source, model::schema::BlockPaths path,
              const std::vector<std::string>& relations)
      : source_(source), path_(std::move(path)) {
    for (model::Slot slot = 0; slot < model::first_feature_slot; ++slot)
      cells.slots.push_back(slot);
    for (const std::string& relation : load_relations(source)) {
      cells.slots.push_back(start_slot(relations, relation));
      cells.slots.push_back(model::mirror(cells.slots.back()));
    }
  }

  void read(Index first, Index last) {
    const auto columns = source_.read<Index>(path_.columns, first, last - first);
    const auto starts = source_.read<Index>(path_.starts, first, last - first + 1);
    const Index count = starts.back() - starts.front();
    const auto cell_rows = source_.read<Index>(path_.rows, starts.front(), count);
    const auto values = source_.read<double>(path_.values, starts.front(), count);
    const Index span = columns.back() - columns.front() + 1;
    const auto slots =
        source_.read<model::Slot>(model::schema::column_slots, columns.front(), span);
    const StringTable labels =
        source_.read_strings(model::schema::column_labels, columns.front(), span);

    const std::map<Index, SignedWeights> contradictions =
        contradictions_among(starts.front(), starts.back());

    Buffer<Record>& piece = cells.pieces.emplace_back();
    piece.reserve(count);
    for (std::size_t j = 0; j < columns.size(); ++j) {
      const std::string_view name = named_part(labels[columns[j] - columns.front()]);
      if (cells.labels.empty() || cells.labels[cells.labels.size() - 1] != name)
        cells.labels.push_back(name);
      const auto named = static_cast<LocalIndex>(cells.labels.size() - 1);
      const model::Slot slot = slots[columns[j] - columns.front()];
      if (starts[j] == starts[j + 1]) piece.push_back({row_place(0), slot, named, 0});
      for (Index i = starts[j] - starts.front(); i < starts[j + 1] - starts.front(); ++i) {
        const LocalIndex row = row_place(cell_rows[i]);
        const auto found = contradictions.find(starts.front() + i);
        if (found == contradictions.end()) {
          piece.push_back({row, slot, named, values[i]});
          continue;
        }
        const SignedWeights& support = found->second;
        piece.push_back({row, slot, named, support.asserted});
        piece.push_back({row, slot, named, -support.denied});
        // Assembling the two again must give the value that was stored.
        cells.keeps_strongest |= values[i] != support.value(false);
      }
    }
  }

  LooseBlock cells;
  tsl::robin_map<Index, LocalIndex> rows;

 private:
  /// By the position of their cells, from `first` to `end`.
  std::map<Index, SignedWeights> contradictions_among(Index first, Index end) const {
    std::map<Index, SignedWeights> found;
    if (!source_.has(path_.contradicted_cells)) return found;
    const Index all = source_.rows(path_.contradicted_cells);
    const Index begin = count_below(source_, path_.contradicted_cells, all, first);
    const Index count = count_below(source_, path_.contradicted_cells, all, end) - begin;
    if (count == 0) return found;
    const auto positions = source_.read<Index>(path_.contradicted_cells, begin, count);
    const auto weights = source_.read<double>(path_.contradicted_weights, begin, count);
    for (Index c = 0; c < count; ++c)
      found[positions[c]] = {weights.at(2 * c), weights.at(2 * c + 1)};
    return found;
  }

  LocalIndex row_place(Index row) {
    return rows.try_emplace(row, static_cast<LocalIndex>(rows.size())).first->second;
  }

  const ArraySource& source_;
  model::schema::BlockPaths path_;
};

}  // namespace

void save_blend(ArraySink& sink, const Blend& blend, const Axes& axes,
                std::span<const model::SourceSummary> sources) {
  const StringTable labels = row_labels(blend, axes);
  sink.write_strings(model::schema::row_labels, labels);
  write_each<std::uint16_t>(sink, model::schema::row_kinds, labels.size(), [&](Index i) {
    return kind_code(row_kind(labels[i]), named_part(labels[i]), sources);
  });

  const Buffer<ColumnKey>& keys = axes.keys;
  save_column_labels(sink, blend, axes);
  write_each<std::uint16_t>(sink, model::schema::column_kinds, keys.size(), [&](Index j) {
    return kind_code(model::kind_of(slot_in(keys[j])), blend.names.owned[name_of(keys[j])],
                     sources);
  });
  write_each<model::Slot>(sink, model::schema::column_slots, keys.size(),
                          [&](Index j) { return slot_in(keys[j]); });
  write_each<Index>(sink, model::schema::named_rows, keys.size(),
                    [&](Index j) { return axes.row_of[blend.first_owned + name_of(keys[j])]; });

  StringTable relations;
  if (blend.comm.is_root()) {
    for (const std::string& relation : blend.relations) relations.push_back(relation);
  }
  sink.write_strings(model::schema::relations, relations);
  for (std::size_t b = 0; b < blend.blocks.size(); ++b) {
    save_block(sink, model::schema::BlockPaths(b), blend, axes, blend.blocks[b]);
  }
}

std::vector<std::string> load_relations(const ArraySource& source) {
  const StringTable table = source.read_strings(model::schema::relations, 0,
                                                source.count_strings(model::schema::relations));
  std::vector<std::string> relations;
  for (std::size_t i = 0; i < table.size(); ++i) relations.emplace_back(table[i]);
  return relations;
}

LooseBlock load_block(parallel::Comm comm, const ArraySource& source, std::size_t block,
                      const std::vector<std::string>& relations) {
  const model::schema::BlockPaths path(block);
  std::optional<BlockLoader> loader;
  Partition label_owners;
  StringTable owned_labels;
  comm.agree([&] {
    loader.emplace(source, path, relations);
    const Partition share = Partition::even(comm, source.rows(path.rows));
    const Index columns = source.rows(path.starts) - 1;
    const Index first = count_below(source, path.starts, columns, share.begin());
    const bool takes_the_rest = comm.rank() + 1 == comm.size();
    const Index end =
        takes_the_rest ? columns : count_below(source, path.starts, columns, share.end());
    constexpr Index columns_per_piece = 1 << 16;
    for (Index j = first; j < end; j += columns_per_piece) {
      loader->read(j, std::min(end, j + columns_per_piece));
    }
    label_owners = Partition::even(comm, source.count_strings(model::schema::row_labels));
    owned_labels =
        source.read_strings(model::schema::row_labels, label_owners.begin(), label_owners.size());
  });

  LooseBlock cells = std::move(loader->cells);
  cells.keeps_strongest = comm.any(cells.keeps_strongest);
  Buffer<Index> wanted;
  for (const auto& row : loader->rows) wanted.push_back(row.first);
  std::ranges::sort(wanted);
  Buffer<LocalIndex> label_of(wanted.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    label_of[loader->rows.at(wanted[i])] = static_cast<LocalIndex>(cells.labels.size() + i);
  }
  cells.labels.append(parallel::Halo(comm, label_owners, wanted).fetch(owned_labels));
  for (Buffer<Record>& piece : cells.pieces) {
    for (Record& record : piece) record.start = label_of[record.start];
  }
  return cells;
}

}  // namespace blendspace::blend
