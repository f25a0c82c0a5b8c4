#include <algorithm>
#include <utility>

#include "core/log.hpp"
#include "query/space/space.hpp"
#include "query/space/table.hpp"

namespace blendspace::query {
namespace {

/// A run has about this many rows, so that its products stay in the second-level cache.
constexpr Index run_rows = 1024;
constexpr std::size_t most_copied_bytes = std::size_t{2} << 30;

}  // namespace

StoredTable::StoredTable(const Space& space, std::vector<Item> items)
    : space_(space),
      model_(space.model),
      items_(std::move(items)),
      has_norms_(model_.has_norms &&
                 (items_.empty() || model_.is_row(items_.back()) || model_.has_column_factors)) {}

template <class Visit>
void StoredTable::for_each_run(Visit visit) const {
  for (auto first = items_.begin(); first != items_.end();) {
    const bool is_row = model_.is_row(*first);
    // Whole pieces, so that none is read twice.
    const Index piece = is_row || model_.has_column_factors
                            ? model_.axis_of(*first).factors.pages().dataset().piece_rows
                            : 1;
    const Index length = std::max<Index>(1, run_rows / piece) * piece;
    const Item stop = *first + length - model_.position_of(*first) % length;
    const auto end = std::lower_bound(first, items_.end(),
                                      is_row ? std::min(stop, model_.description.rows) : stop);
    visit(first - items_.begin(), std::span(first, end));
    first = end;
  }
}

HeldTable StoredTable::read_run(std::span<const Item> run) const {
  HeldTable table(model_.rank());
  table.reserve(run.size());
  Space::Reader reader(space_);
  for (const Item item : run) table.add(item, reader.vector(item));
  return table;
}

std::span<const float> StoredTable::norms() const {
  return norms_.get([&] {
    Vector all;
    all.reserve(size());
    if (has_norms_) {
      const bool is_centred = model_.recipe.method == recipe::Method::pca;
      for (const Item item : items_)
        all.push_back(is_centred && is_empty_document(model_, item)
                          ? 0
                          : model_.axis_of(item).norms[model_.position_of(item)]);
    } else {
      multiply(Vector(model_.rank(), 0.0F), model_.rank(), [&](const Slab& slab) {
        all.insert(all.end(), slab.norms.begin(), slab.norms.end());
      });
    }
    return all;
  });
}

void StoredTable::multiply_factors(std::span<const float> queries, bool is_first_pass,
                                   const std::function<void(const Slab&)>& visit) const {
  const std::size_t width = model_.rank();
  const std::size_t query_count = queries.size() / width;
  // (u Σ) · q is u · (Σ q). Σ is taken relative to its first value, so that nothing overflows.
  const double largest = model_.values.front();
  Vector scaled(queries.size());
  for (std::size_t i = 0; i < scaled.size(); ++i)
    scaled[i] = static_cast<float>(queries[i] * (model_.values[i % width] / largest));

  const std::span<const float> all_norms = norms();
  Buffer<float> rows;
  Vector products;
  Vector inverses;
  for_each_run([&](std::size_t place, std::span<const Item> run) {
    check_in();
    const model::Array<float>& factors = model_.axis_of(run.front()).factors;
    const Index first = model_.position_of(run.front());
    const std::size_t spanned = run.back() - run.front() + 1;
    if (is_first_pass) {
      rows.resize(spanned * width);
      factors.pages().dataset().read(Element::float32, first, static_cast<Index>(spanned),
                                     rows.data());
    }
    products.resize(query_count * spanned);
    multiply_rows(scaled, width,
                  is_first_pass ? rows.data() : factors.rows(first, static_cast<Index>(spanned)),
                  spanned, products.data());

    // The rows between the run's items were multiplied too, and are dropped here.
    for (std::size_t q = 0; q < query_count && spanned > run.size(); ++q) {
      for (std::size_t i = 0; i < run.size(); ++i)
        products[q * run.size() + i] = products[q * spanned + (run[i] - run.front())];
    }
    const std::span<const float> lengths = all_norms.subspan(place, run.size());
    inverses.resize(run.size());
    std::ranges::transform(lengths, inverses.begin(),
                           [top = static_cast<float>(largest)](float length) {
                             return length > 0 ? top / length : 0;
                           });
    for (float* row = products.data(); row != products.data() + query_count * run.size();
         row += run.size())
      std::transform(row, row + run.size(), inverses.begin(), row, std::multiplies());
    visit({place, lengths, products.data()});
  });
}

void StoredTable::multiply(std::span<const float> queries, std::size_t width,
                           const std::function<void(const Slab&)>& visit) const {
  const bool is_first_pass = !has_been_read_.exchange(true);
  if (has_norms_) return multiply_factors(queries, is_first_pass, visit);

  std::size_t place = 0;
  const auto multiply_run = [&](const HeldTable& run) {
    check_in();
    run.multiply(queries, width, [&](const Slab& slab) {
      visit({place + slab.first, slab.norms, slab.products});
    });
    place += run.size();
  };
  if (is_first_pass || size() * width * sizeof(float) > most_copied_bytes)
    return for_each_run(
        [&](std::size_t /*place*/, std::span<const Item> run) { multiply_run(read_run(run)); });
  const std::vector<HeldTable>& runs = copy_.get([&] {
    std::vector<HeldTable> all;
    for_each_run(
        [&](std::size_t /*place*/, std::span<const Item> run) { all.push_back(read_run(run)); });
    return all;
  });
  std::ranges::for_each(runs, multiply_run);
}

}  // namespace blendspace::query
