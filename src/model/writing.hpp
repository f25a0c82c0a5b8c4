#pragma once

#include <span>
#include <string>

#include "model/checksums.hpp"
#include "model/hdf5.hpp"

namespace blendspace::model {

/// How files are laid out, for the writer of one process and for that of all ranks. The caller
/// holds the Hdf5Lock. A failure gives false, or a Handle that is not valid.

/// The width of a one-dimensional dataset.
inline constexpr Index flat = 0;

/// Properties for `H5Fcreate`. Either large datasets start on pages, or all on cache lines.
Handle creating_access(bool aligns_to_pages);

/// An upper bound on what a dataset adds to its file. After a failed write HDF5 may crash as it
/// shuts down, so a writer claims this much first.
Index bytes_needed(Index rows, Index row_bytes);

/// Contiguous, so that readers can map it.
Handle create_dataset(hid_t file, const std::string& path, Element element, Index rows,
                      Index width);
bool write_rows(hid_t dataset, Element element, Index first, Index count, Index width,
                const void* values, hid_t transfer = H5P_DEFAULT);
bool write_checksums(hid_t dataset, std::span<const Checksum> checksums);
bool write_attribute(hid_t file, const char* name, const std::string& value);
bool write_attribute(hid_t file, const char* name, int value);

}  // namespace blendspace::model
