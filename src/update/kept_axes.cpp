#include "update/kept_axes.hpp"

#include <cmath>

#include "blend/stored.hpp"
#include "core/error.hpp"
#include "core/ranked_bits.hpp"
#include "core/sorted.hpp"
#include "model/schema.hpp"

namespace blendspace::updating {
namespace {

namespace schema = model::schema;

/// Adding a tenth to the data brings a residual of about this.
constexpr double residual_that_calls_for_a_solve = 0.1;
/// Sums of the same numbers in another order differ by less.
constexpr double same_value = 1e-12;

/// The old columns that name what this rank's names cover, and where each is among its new ones.
struct OldColumns {
  Index first = 0;
  /// -1 for one that is gone.
  Buffer<Index> places;
};

/// Both models sort columns by name and then by slot, so this rank's are a range of the old ones.
parallel::Partition old_column_ranges(const blend::Blend& blend, const store::Reader& model) {
  Index end = 0;
  Index total = 0;
  blend.comm.agree([&] {
    total = model.count_strings(schema::column_labels);
    if (blend.owned_count() == 0) return;
    end = bisect(0, total, [&](Index j) {
      return model::named_part(model.read_strings(schema::column_labels, j, 1)[0]) <=
             blend.names.owned[blend.owned_count() - 1];
    });
  });
  std::vector<Index> ends = blend.comm.all_gather(std::vector{end});
  ends.back() = total;
  ends.insert(ends.begin(), 0);
  std::partial_sum(ends.begin(), ends.end(), ends.begin(),
                   [](Index a, Index b) { return std::max(a, b); });
  return parallel::Partition::from_local_size(
      blend.comm, ends[blend.comm.rank() + 1] - ends[blend.comm.rank()]);
}

/// For each old slot the new one, or none if its relation is gone.
std::vector<std::optional<model::Slot>> new_slots(const blend::Blend& blend,
                                                  const store::Reader& model) {
  std::vector<std::optional<model::Slot>> slots;
  for (model::Slot slot = 0; slot < model::first_feature_slot; ++slot) slots.emplace_back(slot);
  for (const std::string& relation : blend::load_relations(model)) {
    const bool is_left = std::ranges::binary_search(blend.relations, relation);
    const model::Slot slot = blend::start_slot(blend.relations, relation);
    for (const model::Slot side : {slot, model::mirror(slot)})
      slots.push_back(is_left ? std::optional(side) : std::nullopt);
  }
  return slots;
}

OldColumns match_columns(const pipeline::Prepared& prepared, const store::Reader& model) {
  const blend::Blend& blend = prepared.blend;
  const Buffer<blend::ColumnKey>& keys = prepared.axes.keys;
  const parallel::Partition range = old_column_ranges(blend, model);
  OldColumns old{range.begin(), Buffer<Index>(range.size(), -1)};
  blend.comm.agree([&] {
    const StringTable labels = model.read_strings(schema::column_labels, old.first, range.size());
    const auto slots = model.read<model::Slot>(schema::column_slots, old.first, range.size());
    const std::vector<std::optional<model::Slot>> slot_now = new_slots(blend, model);
    LocalIndex name = 0;
    std::size_t place = 0;
    for (std::size_t j = 0; j < labels.size(); ++j) {
      const std::string_view named = model::named_part(labels[j]);
      while (name < blend.owned_count() && blend.names.owned[name] < named) ++name;
      const std::optional<model::Slot> slot = slot_now.at(slots[j]);
      if (name == blend.owned_count() || blend.names.owned[name] != named || !slot) continue;
      const blend::ColumnKey key = blend::column_key(name, *slot);
      while (place < keys.size() && keys[place] < key) ++place;
      if (place < keys.size() && keys[place] == key) old.places[j] = static_cast<Index>(place);
    }
  });
  return old;
}

/// This rank's range of one of the old model's blocks.
struct OldBlock {
  Buffer<Index> columns;
  Buffer<Index> starts;
  /// By the new model's numbers; -1 for a row that is gone.
  Buffer<Index> rows;
  Buffer<double> values;
};

OldBlock read_old_block(parallel::Comm comm, const store::Reader& model, std::size_t block,
                        const OldColumns& columns, const pipeline::Earlier& earlier) {
  const schema::BlockPaths path(block);
  OldBlock old;
  comm.agree([&] {
    const auto place_of = [&](Index column) {
      return bisect(0, model.rows(path.columns),
                    [&](Index j) { return model.read<Index>(path.columns, j, 1)[0] < column; });
    };
    const Index first = place_of(columns.first);
    const Index count = place_of(columns.first + std::ssize(columns.places)) - first;
    old.columns = model.read<Index>(path.columns, first, count);
    old.starts = model.read<Index>(path.starts, first, count + 1);
    const Index first_cell = old.starts.front();
    for (Index& start : old.starts) start -= first_cell;
    old.rows = model.read<Index>(path.rows, first_cell, old.starts.back());
    old.values = model.read<double>(path.values, first_cell, old.starts.back());
  });
  RankedBits touched(0, earlier.old_rows.total());
  for (const Index row : old.rows) touched.insert(row);
  const Buffer<Index> now =
      parallel::Halo(comm, earlier.old_rows, touched.close()).fetch(earlier.new_row_of.data());
  for (Index& row : old.rows) row = now[touched.position(row)];
  return old;
}

/// Collects the rows and columns in which old and new cells differ.
class Differences {
 public:
  explicit Differences(const blend::Axes& axes)
      : columns(axes.keys.size(), 0), rows(0, axes.row_count()), axes_(axes) {}

  void compare(const OldBlock& old, const OldColumns& matches, const blend::Block& now) {
    const Buffer<LocalIndex> places = column_places(axes_, now);
    std::size_t j = 0;
    const auto pass_new_before = [&](Index place) {
      for (; j < places.size() && places[j] < place; ++j)
        compare_cells(places[j], old, {}, now, {now.starts[j], now.starts[j + 1]});
    };
    for (std::size_t c = 0; c < old.columns.size(); ++c) {
      const Index place = matches.places[old.columns[c] - matches.first];
      pass_new_before(place);
      Cells cells_now;
      if (j < places.size() && places[j] == place) {
        cells_now = {now.starts[j], now.starts[j + 1]};
        ++j;
      }
      compare_cells(place, old, Cells(old.starts[c], old.starts[c + 1]), now, cells_now);
    }
    pass_new_before(std::ssize(axes_.keys));
  }

  Buffer<std::uint8_t> columns;
  RankedBits rows;

 private:
  /// The first, and the end.
  using Cells = std::pair<std::size_t, std::size_t>;

  void note(Index row, Index column) {
    if (row >= 0) rows.insert(row);
    if (column >= 0) columns[column] = 1;
  }

  void compare_cells(Index column, const OldBlock& old, Cells then, const blend::Block& block,
                     Cells now) {
    constexpr Index past = std::numeric_limits<Index>::max();
    for (auto [a, b] = Cells(then.first, now.first); a < then.second || b < now.second;) {
      const Index old_row = a < then.second ? old.rows[a] : past;
      const Index new_row = b < now.second ? axes_.row_of[block.rows[b]] : past;
      if (old_row != new_row ||
          std::abs(old.values[a] - block.values[b]) > same_value * std::abs(old.values[a]))
        note(std::min(old_row, new_row), column);
      a += old_row <= new_row ? 1 : 0;
      b += new_row <= old_row ? 1 : 0;
    }
  }

  const blend::Axes& axes_;
};

void copy_if_stored(const parallel::ArraySource& from, parallel::ArraySink& to, const char* path) {
  Buffer<double> values;
  Index width = 0;
  to.comm().agree([&] {
    if (!from.has(path)) return;
    values = from.read<double>(path);
    width = from.width(path);
  });
  if (width > 0)
    to.write_once(path, values,
                  path == std::string_view(schema::shares) ? width : parallel::ArraySink::flat);
}

}  // namespace

void require_axes_can_stay(const recipe::Recipe& before, const recipe::Recipe& now) {
  const auto refuse = [](std::string_view why) {
    fail<UsageError>("--keep-axes cannot be used, since {}; leave it out to solve again", why);
  };
  if (now.method != recipe::Method::svd || now.balance == recipe::Balance::spectrum)
    refuse("the model is not a plain SVD of its matrix");
  if (before.part_names() != now.part_names()) refuse("a source or a bridge comes or goes");
  const auto same_weights = [](const auto& parts, const auto& others) {
    return std::ranges::equal(parts, others,
                              [](const auto& a, const auto& b) { return a.weight == b.weight; });
  };
  if (!same_weights(before.sources, now.sources) || !same_weights(before.bridges, now.bridges))
    refuse("a new --weight turns the axes");
}

void keep_weights(const model::Description& before, pipeline::Prepared& prepared) {
  std::vector<blend::Block>& blocks = prepared.blend.blocks;
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    blocks[b].summary.weight = before.blocks.at(b).weight;
    prepared.description.blocks.push_back(blocks[b].summary);
    if (b < before.sources.size())
      prepared.description.sources[b].weight = before.sources[b].weight;
  }
  if (const auto veering = before.figures.find("veering"); veering != before.figures.end())
    prepared.description.figures.insert(*veering);
}

methods::OldSpace compare_with_old(const pipeline::Prepared& prepared, const store::Reader& model,
                                   const pipeline::Earlier& earlier) {
  const parallel::Comm comm = prepared.blend.comm;
  const OldColumns matches = match_columns(prepared, model);
  Differences differences(prepared.axes);
  for (std::size_t b = 0; b < prepared.blend.blocks.size(); ++b)
    differences.compare(read_old_block(comm, model, b, matches, earlier), matches,
                        prepared.blend.blocks[b]);

  methods::OldSpace old{.values = earlier.values,
                        .rows = earlier.rows,
                        .row_changes = Buffer<std::uint8_t>(earlier.has_row.size(), 0),
                        .old_columns = Buffer<Index>(prepared.axes.keys.size(), -1),
                        .column_changes = std::move(differences.columns),
                        .model = model};
  const Buffer<Index> changed_rows = differences.rows.close();
  parallel::Halo(comm, parallel::Partition::even(comm, prepared.axes.row_count()), changed_rows)
      .reduce(Buffer<std::uint8_t>(changed_rows.size(), 1).data(), old.row_changes.data(), 1,
              std::bit_or<std::uint8_t>());
  comm.agree([&] {
    if (!model.has(schema::column_factors)) return;
    for (Index j = 0; j < std::ssize(matches.places); ++j) {
      if (matches.places[j] >= 0) old.old_columns[matches.places[j]] = matches.first + j;
    }
  });
  log::note(
      fmt::format("placing {} and {} in the old space",
                  counted(comm.sum<Index>(std::ranges::count(old.row_changes, 1)), "row"),
                  counted(comm.sum<Index>(std::ranges::count(old.column_changes, 1)), "column")));
  return old;
}

methods::Factorization place_on_kept_axes(const methods::Job& job, const methods::OldSpace& old,
                                          const pipeline::Earlier& earlier) {
  methods::Factorization factors = place_in_old_space(job, old);
  model::Description& description = job.description;
  for (const char* path : {schema::shares, schema::losses, schema::union_spectrum})
    copy_if_stored(old.model, job.model, path);
  description.figures["drift"] = write_identity_alignment(job.model, factors, earlier);
  const double worst = std::ranges::max(factors.residuals);
  const bool is_due = !(worst <= residual_that_calls_for_a_solve);
  description.figures["rebuild_due"] = is_due ? 1 : 0;
  if (is_due) {
    description.notes.push_back(
        fmt::format("the old axes fit the data with a residual of {:.2g}, which is past {}; a full "
                    "solve is due, so run `blendspace update` on this model without --keep-axes",
                    worst, residual_that_calls_for_a_solve));
  } else {
    log::note(fmt::format("the old axes fit with a residual of {:.2g}; a full solve is due past {}",
                          worst, residual_that_calls_for_a_solve));
  }
  return factors;
}

}  // namespace blendspace::updating
