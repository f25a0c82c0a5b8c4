#pragma once

#include <string_view>

#include "core/index.hpp"
#include "core/shared.hpp"

namespace blendspace::model {
class Dataset;
}

namespace blendspace::model::older {

/// The checks of a dataset without the attribute `checksums`. Format 1 stored its datasets in
/// chunks with HDF5's Fletcher-32, which HDF5 checks as it reads.
class Chunks {
 public:
  explicit Chunks(const Dataset& dataset) : dataset_(dataset) {}

  /// The caller of these two holds the Hdf5Lock.
  Index rows_per_chunk() const;
  /// The row factors of a slim copy have no chunks, and one hash for all their rows.
  /// @throws Damaged
  void verify_slim_factors() const;

  /// Fletcher-32 passes a whole chunk of zeros. That is a hole, unless the dataset can hold one.
  bool is_hole(std::string_view chunk) const;

 private:
  bool has_unit_columns() const;

  const Dataset& dataset_;
  Lazy<bool> has_unit_columns_;
};

}  // namespace blendspace::model::older
