#include "model/writing.hpp"

#include <algorithm>

namespace blendspace::model {
namespace {

/// A dataset that is aligned to its numbers can be used where it lies.
constexpr hsize_t page_bytes = 4096;
constexpr hsize_t large_bytes = 32 * page_bytes;
constexpr hsize_t cache_line_bytes = 64;
/// Far more than a dataset's header and links take.
constexpr Index metadata_bytes = 16 << 10;

bool attach(hid_t object, const char* name, hid_t type, const Handle& space, const void* value) {
  const Handle attribute(H5Acreate(object, name, type, space.get(), H5P_DEFAULT, H5P_DEFAULT));
  return attribute.valid() && H5Awrite(attribute.get(), type, value) >= 0;
}

}  // namespace

Handle creating_access(bool aligns_to_pages) {
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_alignment(access.get(), aligns_to_pages ? large_bytes : 1,
                   aligns_to_pages ? page_bytes : cache_line_bytes);
  // From this version on, all of HDF5's own structures have checksums.
  H5Pset_libver_bounds(access.get(), H5F_LIBVER_V110, H5F_LIBVER_V110);
  // Nobody else knows the temporary name, and some file systems refuse locks.
  H5Pset_file_locking(access.get(), false, true);
  // So that a failed write shows at once.
  H5Pset_sieve_buf_size(access.get(), 0);
  return access;
}

Index bytes_needed(Index rows, Index row_bytes) {
  const Index pieces = rows / rows_per_piece(row_bytes) + 1;
  return rows * row_bytes + pieces * static_cast<Index>(sizeof(Checksum)) + metadata_bytes;
}

Handle create_dataset(hid_t file, const std::string& path, Element element, Index rows,
                      Index width) {
  const hsize_t shape[] = {static_cast<hsize_t>(rows), static_cast<hsize_t>(width)};
  const Handle links(H5Pcreate(H5P_LINK_CREATE));
  H5Pset_create_intermediate_group(links.get(), 1);
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_obj_track_times(creation.get(), false);
  if (rows > 0) H5Pset_fill_time(creation.get(), H5D_FILL_TIME_NEVER);
  const Handle space(H5Screate_simple(width == flat ? 1 : 2, shape, nullptr));
  return Handle(H5Dcreate(file, path.c_str(), hdf5_type(element), space.get(), links.get(),
                          creation.get(), H5P_DEFAULT));
}

bool write_rows(hid_t dataset, Element element, Index first, Index count, Index width,
                const void* values, hid_t transfer) {
  const hsize_t start[] = {static_cast<hsize_t>(first), 0};
  const hsize_t extent[] = {static_cast<hsize_t>(std::max<Index>(count, 1)),
                            static_cast<hsize_t>(width)};
  const Handle in_file(H5Dget_space(dataset));
  const Handle in_memory(H5Screate_simple(width == flat ? 1 : 2, extent, nullptr));
  if (count > 0) {
    H5Sselect_hyperslab(in_file.get(), H5S_SELECT_SET, start, nullptr, extent, nullptr);
  } else {
    H5Sselect_none(in_file.get());
    H5Sselect_none(in_memory.get());
  }
  return H5Dwrite(dataset, hdf5_type(element), in_memory.get(), in_file.get(), transfer, values) >=
         0;
}

bool write_checksums(hid_t dataset, std::span<const Checksum> checksums) {
  const hsize_t shape[] = {checksums.size(), 2};
  return checksums.empty() || attach(dataset, checksums_attribute, H5T_NATIVE_UINT64,
                                     Handle(H5Screate_simple(2, shape, nullptr)), checksums.data());
}

bool write_attribute(hid_t file, const char* name, const std::string& value) {
  // Strings of variable length cannot pass through MPI-IO.
  const Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type.get(), std::max<std::size_t>(value.size(), 1));
  H5Tset_strpad(type.get(), H5T_STR_NULLPAD);
  return attach(file, name, type.get(), Handle(H5Screate(H5S_SCALAR)), value.c_str());
}

bool write_attribute(hid_t file, const char* name, int value) {
  return attach(file, name, H5T_NATIVE_INT, Handle(H5Screate(H5S_SCALAR)), &value);
}

}  // namespace blendspace::model
