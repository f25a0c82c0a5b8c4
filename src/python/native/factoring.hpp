#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace blendspace::python {

/// Why nothing can be built or factored here, or null.
const char* why_only_asking();

/// MPI_COMM_SELF as Fortran numbers it.
int self_communicator();

/// As SciPy's CSC format has it, with each column's rows ascending and without repeats.
struct CscMatrix {
  std::int64_t row_count;
  std::span<const std::int64_t> starts;
  std::span<const std::int64_t> rows;
  std::span<const double> values;
};

struct FactoringRequest {
  std::int64_t rank;
  double tolerance;
  std::optional<std::int64_t> max_iterations;
  std::uint64_t seed;
  /// Whether each column's mean is taken off.
  bool centres;
};

struct Factored {
  /// Fewer than were asked for if the matrix has lower rank.
  std::vector<double> values;
  /// Row-major, with a column for each value.
  std::vector<double> left;
  std::vector<double> right;
};

/// On this process alone.
Factored factor(const CscMatrix& matrix, const FactoringRequest& request);

}  // namespace blendspace::python
