#include <cmath>

#include "core/simd.hpp"
#include "methods/svd/method.hpp"
#include "model/schema.hpp"
#include "parallel/halo.hpp"

namespace blendspace::methods {
namespace {

using simd::lanes;

/// So many columns' vectors stay in the cache between being read and being used.
constexpr Index slab_columns = 1024;
constexpr std::size_t cells_ahead = 6;

/// A row's vector is A v / σ, and a column's Aᵀu / σ. New columns are placed from the old U, then
/// changed rows from V, and last all changed columns from the new U.
class AxisProjector {
 public:
  AxisProjector(linalg::ColumnMatrix matrix, const OldSpace& old)
      : matrix_(std::move(matrix)),
        old_(old),
        halo_(matrix_.comm, matrix_.rows, matrix_.touched_rows),
        rank_(old.values.size()),
        stride_(simd::padded(rank_)),
        values_(old.values),
        owned_(matrix_.rows.size() * stride_, 0.0F),
        column_squares_(stride_, 0.0) {
    values_.resize(stride_, 1);
    for (Index i = 0; i < matrix_.rows.size(); ++i)
      std::copy_n(&old.rows.values[i * rank_], rank_, &owned_[i * stride_]);
    share_rows();
    place_changed_rows();
    share_rows();
    image_.assign(matrix_.touched_rows.size() * stride_, 0.0);
  }

  svd::SingularVectors left() const {
    return {matrix_.rows, Element::float32, [this](Index first, Index count, void* out) {
              for (Index i = 0; i < count; ++i)
                std::copy_n(&owned_[(first + i) * stride_], rank_,
                            static_cast<float*>(out) + i * rank_);
            }};
  }

  /// Every column must be asked for once, before `residuals`.
  svd::SingularVectors right() {
    return {matrix_.columns, Element::float32, [this](Index first, Index count, void* out) {
              for_each_column(first, first + count, [&](auto width, Index j, float* v) {
                finish_column(width, j, v);
                std::copy_n(v, rank_, static_cast<float*>(out) + (j - first) * rank_);
              });
            }};
  }
  /// Collective. In place of `right`, for a model that stores no V.
  void pass_over_columns() {
    matrix_.comm.agree([&] {
      for_each_column(0, matrix_.columns.size(),
                      [&](auto width, Index j, float* v) { finish_column(width, j, v); });
    });
  }

  /// Collective. The larger of ‖A v − σ u‖ and ‖Aᵀu − σ v‖, over σ.
  std::vector<double> residuals() {
    Buffer<double> image = sum_at_owners(std::move(image_));
    std::vector<double> row_squares(stride_, 0.0);
    for (std::size_t at = 0; at < image.size(); at += stride_) {
      for (std::size_t l = 0; l < stride_; ++l)
        row_squares[l] += std::pow(image[at + l] / values_[l] - owned_[at + l], 2);
    }
    matrix_.comm.reduce_in_place(row_squares);
    matrix_.comm.reduce_in_place(column_squares_);
    std::vector<double> residuals;
    for (std::size_t l = 0; l < rank_; ++l)
      residuals.push_back(std::sqrt(std::max(row_squares[l], column_squares_[l])));
    return residuals;
  }

 private:
  bool touches_only_its_own() const {
    return matrix_.comm.size() == 1 && std::ssize(matrix_.touched_rows) == matrix_.rows.size();
  }
  void share_rows() {
    if (!touches_only_its_own()) fetched_ = halo_.fetch(owned_.data(), stride_);
    touched_ = touches_only_its_own() ? owned_.data() : fetched_.data();
  }
  Buffer<double> sum_at_owners(Buffer<double> by_touched) const {
    if (touches_only_its_own()) return by_touched;
    Buffer<double> sums(owned_.size(), 0.0);
    halo_.reduce(by_touched.data(), sums.data(), stride_);
    return sums;
  }

  /// Calls `visit(width, column, vector)` with the column's old vector, if it has one.
  template <class Visit>
  void for_each_column(Index begin, Index end, Visit visit) {
    Buffer<float> slab;
    std::vector<float> v(stride_, 0.0F);
    for (Index first = begin; first < end; first += slab_columns) {
      const std::span places =
          std::span(old_.old_columns).subspan(first, std::min(slab_columns, end - first));
      const auto known = std::ranges::find_if(places, [](Index place) { return place >= 0; });
      if (known != places.end()) {
        const Index count = std::ranges::max(places) - *known + 1;
        slab.resize(count * rank_);
        old_.model.read_into(model::schema::column_factors, Element::float32, *known, count,
                             slab.data());
      }
      simd::dispatch([&](auto width) {
        for (Index j = 0; j < std::ssize(places); ++j) {
          if (places[j] >= 0) std::copy_n(&slab[(places[j] - *known) * rank_], rank_, v.data());
          visit(width, first + j, v.data());
        }
      });
    }
  }

  /// Sets `projection_` to Aᵀu / σ for one column.
  template <class Width>
  void project(Width /*width*/, Index j) {
    using L = simd::Lanes<double, Width::value>;
    projection_.assign(stride_, 0.0);
    for (std::size_t i = matrix_.starts[j]; i < matrix_.starts[j + 1]; ++i) {
      const float* soon = touched_ + row_ahead(i) * stride_;
      const float* u = touched_ + matrix_.cell_rows[i] * stride_;
      for (std::size_t l = 0; l < stride_; l += lanes) {
        __builtin_prefetch(soon + l);
        (matrix_.values[i] * L::load(u + l)).add_to(&projection_[l]);
      }
    }
    for (std::size_t l = 0; l < stride_; ++l) projection_[l] /= values_[l];
  }
  std::size_t row_ahead(std::size_t cell) const {
    return matrix_.cell_rows[std::min(cell + cells_ahead, matrix_.cell_rows.size() - 1)];
  }

  template <class Width>
  void add_scaled(Width /*width*/, double factor, const float* v, double* sum) const {
    for (std::size_t l = 0; l < stride_; l += lanes)
      (factor * simd::Lanes<double, Width::value>::load(v + l)).add_to(sum + l);
  }

  void place_changed_rows() {
    const Buffer<std::uint8_t> changes = halo_.fetch(old_.row_changes.data());
    Buffer<Index> changed;
    Buffer<LocalIndex> places(changes.size());
    for (std::size_t i = 0; i < changes.size(); ++i) {
      places[i] = static_cast<LocalIndex>(changed.size());
      if (changes[i] != 0) changed.push_back(matrix_.touched_rows[i]);
    }
    Buffer<double> sums(changed.size() * stride_, 0.0);
    matrix_.comm.agree([&] {
      for_each_column(0, matrix_.columns.size(), [&](auto width, Index j, float* v) {
        if (old_.old_columns[j] < 0) {
          project(width, j);
          std::ranges::copy(projection_, v);
        }
        for (std::size_t i = matrix_.starts[j]; i < matrix_.starts[j + 1]; ++i) {
          const LocalIndex row = matrix_.cell_rows[i];
          if (changes[row] != 0)
            add_scaled(width, matrix_.values[i], v, &sums[places[row] * stride_]);
        }
      });
    });
    Buffer<float> parts(sums.size());
    for (std::size_t i = 0; i < sums.size(); ++i)
      parts[i] = static_cast<float>(sums[i] / values_[i % stride_]);
    for (Index i = 0; i < matrix_.rows.size(); ++i) {
      if (old_.row_changes[i] != 0) std::fill_n(&owned_[i * stride_], stride_, 0.0F);
    }
    parallel::Halo(matrix_.comm, matrix_.rows, changed)
        .reduce(parts.data(), owned_.data(), stride_);
  }

  template <class Width>
  void finish_column(Width width, Index j, float* v) {
    project(width, j);
    if (old_.old_columns[j] < 0 || old_.column_changes[j] != 0) std::ranges::copy(projection_, v);
    for (std::size_t l = 0; l < stride_; ++l)
      column_squares_[l] += (projection_[l] - v[l]) * (projection_[l] - v[l]);
    for (std::size_t i = matrix_.starts[j]; i < matrix_.starts[j + 1]; ++i) {
      for (std::size_t l = 0; l < stride_; l += lanes / 2)
        __builtin_prefetch(&image_[row_ahead(i) * stride_ + l], 1);
      add_scaled(width, matrix_.values[i], v, &image_[matrix_.cell_rows[i] * stride_]);
    }
  }

  linalg::ColumnMatrix matrix_;
  const OldSpace& old_;
  parallel::Halo halo_;
  std::size_t rank_;
  /// Rows in memory are padded to whole lanes.
  std::size_t stride_;
  std::vector<double> values_;
  /// U, for the owned rows and for the touched ones.
  Buffer<float> owned_;
  Buffer<float> fetched_;
  const float* touched_ = nullptr;
  std::vector<double> projection_;
  /// A V over the touched rows, and ‖Aᵀu / σ − v‖² for each axis, as far as the columns have come.
  Buffer<double> image_;
  std::vector<double> column_squares_;
};

}  // namespace

Factorization place_in_old_space(const Job& job, const OldSpace& old) {
  linalg::ColumnMatrix matrix = job.weighted_matrix();
  job.release_blend();
  AxisProjector projector(std::move(matrix), old);
  const svd::Svd svd{.values = old.values,
                     .left = projector.left(),
                     .right = projector.right(),
                     .solver = placed_solver};
  write_svd(job, svd);
  if (job.recipe.store != recipe::Store::all) projector.pass_over_columns();
  const std::vector<double> residuals = projector.residuals();
  job.model.write_once(model::schema::residuals, residuals);
  return {old.values, in_memory(job.model.comm(), svd.left, std::ssize(old.values)), false,
          residuals};
}

}  // namespace blendspace::methods
