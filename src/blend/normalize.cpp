#include <numeric>

#include "blend/steps.hpp"
#include "model/scaling.hpp"

namespace blendspace::blend {
namespace {

using model::LineSize;
using recipe::Normalize;

class Normalizer {
 public:
  Normalizer(const Blend& blend, Block& block) : blend_(blend), block_(block) {
    block.summary.transform = model::Transform::identity;
    block.column_scales.assign(block.keys.size(), 1.0);
    const Buffer<std::uint8_t> used = rows_of(blend, block);
    block.row_scales.assign(used.begin(), used.end());
    for (const double value : block.values) unit_ = std::max(unit_, std::abs(value));
    unit_ = blend.comm.max(unit_);
    if (!std::isfinite(unit_)) {
      refuse_cell(
          blend, block, [](double x) { return !std::isfinite(x); },
          "adds up to more than a number can hold; scale the weights down");
    }
    if (unit_ == 0) unit_ = 1;
  }

  void by_line_sizes(Normalize scheme) {
    // Squaring in units of the largest value cannot overflow.
    const auto square = [inverse = 1 / unit_](double x) { return x * inverse * x * inverse; };
    const auto of_squares = [&](double sum) {
      return model::line_scale(scheme, unit_ * std::sqrt(sum));
    };
    const auto magnitude = [](double x) { return std::abs(x); };
    const auto of_magnitudes = [&](double sum) { return model::line_scale(scheme, sum); };

    const LineSize of_rows = size_used(scheme, model::Line::row);
    if (of_rows == LineSize::norm) scale_rows(row_sums(square), of_squares);
    if (of_rows == LineSize::sum) scale_rows(row_sums(magnitude), of_magnitudes);
    const LineSize of_columns = size_used(scheme, model::Line::column);
    if (of_columns == LineSize::norm) scale_columns(square, of_squares);
    if (of_columns == LineSize::sum) scale_columns(magnitude, of_magnitudes);
  }

  /// Smoothed, so that a term which is in every document still counts.
  void by_tfidf() {
    const double columns = column_count();
    scale_rows(row_sums([](double x) { return x != 0 ? 1.0 : 0.0; }),
               [=](double frequency) { return 1 + std::log((1 + columns) / (1 + frequency)); });
    to_unit_columns();
  }

  void by_log_entropy() {
    refuse_cell(
        blend_, block_, [](double x) { return x < 0; },
        "is negative, and --normalize logentropy needs counts; choose another scheme");
    block_.summary.transform = model::Transform::log1p;
    const Buffer<double> totals = row_sums([](double x) { return x; });
    Buffer<double> entropies = row_sums([](double x) { return x > 0 ? x * std::log(x) : 0.0; });
    for (std::size_t i = 0; i < totals.size(); ++i) {
      entropies[i] = totals[i] > 0 ? std::log(totals[i]) - entropies[i] / totals[i] : 0;
    }
    // The 1 keeps the weight above 0, also for a single document.
    const double most = std::log(column_count() + 1);
    scale_rows(entropies, [=](double entropy) { return 1 - entropy / most; });
    to_unit_columns();
  }

  /// Gives each variable a variance of 1, unstored zeros included. The variables are the
  /// terms of a corpus, and otherwise the columns.
  void by_standard_deviation() {
    const bool of_rows = blend_.comm.any(
        !block_.keys.empty() && slot_in(block_.keys[0]) == model::slot_of(model::Kind::document));
    const double* owned = block_.row_scales.data() + blend_.first_owned;
    const double n =
        of_rows ? column_count()
                : blend_.comm.sum(std::accumulate(owned, owned + blend_.owned_count(), 0.0));
    const auto inverse_deviation = [n](double squared_deviations, double mean) {
      const bool constant = squared_deviations <= n * mean * mean * 1e-28;
      return constant ? 1 : std::sqrt(n / squared_deviations);
    };
    if (of_rows) {
      Buffer<double> means = row_sums([](double x) { return x; });
      for (double& mean : means) mean /= n;
      // Deviations are taken before they are squared, or a large mean would cancel them away.
      Buffer<double> scales(means.size(), 0.0);
      for (std::size_t i = 0; i < block_.rows.size(); ++i)
        scales[block_.rows[i]] += std::pow(block_.values[i] - means[block_.rows[i]], 2);
      blend_.combine_rows(scales);
      const Buffer<double> counts = row_sums([](double /*x*/) { return 1.0; });
      for (std::size_t i = 0; i < means.size(); ++i)
        scales[i] = inverse_deviation(scales[i] + (n - counts[i]) * means[i] * means[i], means[i]);
      return scale_rows(scales, [](double scale) { return scale; });
    }
    for (std::size_t j = 0; j < block_.keys.size(); ++j) {
      const std::span values = block_.values_of(j);
      double mean = std::accumulate(values.begin(), values.end(), 0.0) / n;
      // A second pass takes out the first one's rounding, so that a constant has no deviation.
      double error = (static_cast<double>(values.size()) - n) * mean;
      for (const double x : values) error += x - mean;
      mean += error / n;
      double squares = (n - static_cast<double>(values.size())) * mean * mean;
      for (const double x : values) squares += (x - mean) * (x - mean);
      block_.column_scales[j] = inverse_deviation(squares, mean);
    }
  }

 private:
  double column_count() const { return static_cast<double>(blend_.comm.sum(block_.keys.size())); }

  template <class Term>
  Buffer<double> row_sums(Term term) const {
    Buffer<double> sums(blend_.touched.size(), 0.0);
    for (std::size_t i = 0; i < block_.rows.size(); ++i)
      sums[block_.rows[i]] += term(block_.values[i]);
    blend_.combine_rows(sums);
    return sums;
  }

  template <class Scale>
  void scale_rows(const Buffer<double>& sums, Scale scale) {
    for (std::size_t i = 0; i < sums.size(); ++i) {
      if (block_.row_scales[i] != 0) block_.row_scales[i] = scale(sums[i]);
    }
  }

  template <class Term, class Scale>
  void scale_columns(Term term, Scale scale) {
    for (std::size_t j = 0; j < block_.keys.size(); ++j) {
      double sum = 0;
      for (const double value : block_.values_of(j)) sum += term(value);
      block_.column_scales[j] = scale(sum);
    }
  }

  void to_unit_columns() {
    for (std::size_t j = 0; j < block_.keys.size(); ++j) {
      long double squares = 0;
      for_each_normalized(block_, j, [&](LocalIndex, long double x) { squares += x * x; });
      if (squares > 0) block_.column_scales[j] = static_cast<double>(1 / std::sqrt(squares));
    }
  }

  const Blend& blend_;
  Block& block_;
  double unit_ = 0;
};

}  // namespace

void normalize(const Blend& blend, Block& block, Normalize scheme) {
  Normalizer normalizer(blend, block);
  switch (scheme) {
    case Normalize::both:
    case Normalize::rows:
    case Normalize::columns:
    case Normalize::sums:
      return normalizer.by_line_sizes(scheme);
    case Normalize::tfidf:
      return normalizer.by_tfidf();
    case Normalize::logentropy:
      return normalizer.by_log_entropy();
    case Normalize::standard:
      return normalizer.by_standard_deviation();
    case Normalize::none:
    case Normalize::automatic:
      return;
  }
}

}  // namespace blendspace::blend
