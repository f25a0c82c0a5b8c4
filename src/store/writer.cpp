#include "store/writer.hpp"

#include <algorithm>
#include <cerrno>
#include <exception>

#include "core/error.hpp"
#include "core/log.hpp"
#include "parallel/partition.hpp"
#include "parallel/runtime.hpp"

namespace blendspace::store {
namespace {

using model::Handle;

/// From this size on, the disk is asked to start on a write at once.
constexpr Index early_sync_bytes = 1 << 20;
/// Mapped datasets start on a cache line.
constexpr hsize_t mapped_alignment = 64;
/// HDF5 copies a filtered slab, so this bounds the memory of a write.
constexpr Index slab_bytes = 8 << 20;
constexpr Index metadata_bytes = 16 << 10;

Handle file_access(parallel::Comm comm, bool aligns) {
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  if (aligns) H5Pset_alignment(access.get(), 1, mapped_alignment);
  // From this version on, the index of a dataset's chunks has checksums too.
  H5Pset_libver_bounds(access.get(), H5F_LIBVER_V110, H5F_LIBVER_V110);
  // Nobody else knows the temporary name, and some file systems refuse locks.
  H5Pset_file_locking(access.get(), false, true);
  if (comm.size() > 1) {
    H5Pset_fapl_mpio(access.get(), comm.get(), MPI_INFO_NULL);
    // Otherwise HDF5 1.10 corrupts the file when an index of some 60,000 chunks is flushed in the
    // middle of a write.
    H5Pset_coll_metadata_write(access.get(), true);
  } else {
    H5Pset_cache(access.get(), 0, 0, 0, 1);  // So that a failed write shows at once.
  }
  return access;
}

bool write_rows(parallel::Comm comm, hid_t dataset, Element element, Index first, Index count,
                Index width, const void* values) {
  const hsize_t start[] = {static_cast<hsize_t>(first), 0};
  const hsize_t extent[] = {static_cast<hsize_t>(std::max<Index>(count, 1)),
                            static_cast<hsize_t>(width)};
  const Handle in_file(H5Dget_space(dataset));
  const Handle in_memory(H5Screate_simple(width == Writer::flat ? 1 : 2, extent, nullptr));
  if (count > 0) {
    H5Sselect_hyperslab(in_file.get(), H5S_SELECT_SET, start, nullptr, extent, nullptr);
  } else {
    H5Sselect_none(in_file.get());
    H5Sselect_none(in_memory.get());
  }
  const Handle transfer(H5Pcreate(H5P_DATASET_XFER));
  if (comm.size() > 1) H5Pset_dxpl_mpio(transfer.get(), H5FD_MPIO_COLLECTIVE);
  return H5Dwrite(dataset, model::hdf5_type(element), in_memory.get(), in_file.get(),
                  transfer.get(), values) >= 0;
}

}  // namespace

Writer::Writer(parallel::Comm comm, std::string path, std::string mapped_group)
    : ArraySink(comm), target_(std::move(path)), mapped_group_(std::move(mapped_group)) {
  const Stopwatch watch;
  H5Eset_auto(H5E_DEFAULT, nullptr, nullptr);
  comm.agree([&] {
    if (comm.is_root()) pending_.emplace(target_);
  });
  const std::string temporary = comm.broadcast(pending_ ? pending_->path().string() : "");
  comm.agree([&] {
    std::error_code ignored;
    if (std::filesystem::exists(temporary, ignored)) return;
    fail("rank {} cannot see the folder of {}; write to a file system that all ranks share",
         comm.rank(), target_);
  });
  reserve(0);
  file_ = Handle(H5Fcreate(temporary.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT,
                           file_access(comm, !mapped_group_.empty()).get()));
  require(file_.valid());
  seconds_ += watch.seconds();
}

Writer::~Writer() {
  // Closing is collective, and this rank may be the only one that is unwinding. So the file stays
  // open until MPI ends.
  if (comm().size() > 1 || parallel::is_unsound()) {
    dataset_.release();
    file_.release();
  }
}

void Writer::require(bool succeeded) {
  const int error = comm().max(succeeded ? 0 : errno == 0 ? EIO : errno);
  if (error == 0) return;
  // After a failed write, any further call on the file may crash or hang, closing included.
  parallel::mark_unsound();
  dataset_.release();
  file_.release();
  pending_.reset();
  const bool full = error == ENOSPC || error == EDQUOT || error == EFBIG;
  fail("cannot write {}: {}; free some space or write to another disk", target_,
       full ? std::strerror(error) : "the disk is full or failing");
}

/// Finding a full disk before HDF5 does leaves the library sound.
void Writer::reserve(Index more_bytes) {
  reserved_ += more_bytes + metadata_bytes;
  comm().agree([&] {
    if (pending_) pending_->reserve(reserved_);
  });
}

Handle Writer::create_dataset(const std::string& path, Element element, Index rows, Index width,
                              Index chunk_rows) {
  const int dimensions = width == flat ? 1 : 2;
  const hsize_t shape[] = {static_cast<hsize_t>(rows), static_cast<hsize_t>(width)};
  const hsize_t chunk[] = {static_cast<hsize_t>(chunk_rows), static_cast<hsize_t>(width)};
  const Handle links(H5Pcreate(H5P_LINK_CREATE));
  H5Pset_create_intermediate_group(links.get(), 1);
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_obj_track_times(creation.get(), false);
  if (rows > 0) H5Pset_fill_time(creation.get(), H5D_FILL_TIME_NEVER);
  if (rows > 0 && (mapped_group_.empty() || !path.starts_with(mapped_group_))) {
    H5Pset_chunk(creation.get(), dimensions, chunk);
    H5Pset_fletcher32(creation.get());
  }
  const Handle space(H5Screate_simple(dimensions, shape, nullptr));
  return Handle(H5Dcreate(file_.get(), path.c_str(), model::hdf5_type(element), space.get(),
                          links.get(), creation.get(), H5P_DEFAULT));
}

void Writer::stream(const std::string& path, Element element, Index local_rows, Index width,
                    const Producer& produce) {
  const Stopwatch watch;
  const auto rows = parallel::Partition::from_local_size(comm(), local_rows);
  const Index row_bytes = static_cast<Index>(bytes_of(element)) * std::max<Index>(width, 1);
  const Index chunk_rows = model::rows_per_chunk(rows.total(), row_bytes, width == flat);
  const Index chunks = (rows.total() + chunk_rows - 1) / chunk_rows;
  constexpr Index checksum_and_index_bytes = 24 + mapped_alignment + sizeof(model::Checksum);
  reserve(chunks * (chunk_rows * row_bytes + checksum_and_index_bytes));
  dataset_ = create_dataset(path, element, rows.total(), width, chunk_rows);
  require(dataset_.valid());

  // Slabs end where chunks do, so that no chunk has to be read back and written again.
  const Index slab_rows = std::max<Index>(1, slab_bytes / (chunk_rows * row_bytes)) * chunk_rows;
  Buffer<std::byte> slab(std::max<Index>(1, std::min(slab_rows, local_rows)) * row_bytes);
  Progress progress("writing " + path);
  std::vector<model::Checksum> checksums;
  for (Index first = rows.begin(); comm().any(first < rows.end());) {
    const Index end = std::min(rows.end(), first / chunk_rows * chunk_rows + slab_rows);
    const Stopwatch producing;
    comm().agree([&] {
      if (end > first) produce(first - rows.begin(), end - first, slab.data());
    });
    seconds_ -= producing.seconds();
    model::add_checksums(slab.data(), first, end, row_bytes, chunk_rows, checksums);
    errno = 0;
    require(write_rows(comm(), dataset_.get(), element, first, end - first, width, slab.data()));
    // Parallel HDF5 first fills a filtered dataset with zeros, which need not reach the disk.
    if (comm().size() == 1 && (end - first) * row_bytes > early_sync_bytes) pending_->start_sync();
    first = end;
    progress.update(static_cast<double>(first - rows.begin()), static_cast<double>(local_rows));
  }
  if (rows.total() > 0) write_checksums(checksums);
  require(H5Dclose(dataset_.release()) >= 0);
  if (pending_ && rows.total() * row_bytes > early_sync_bytes) pending_->start_sync();
  seconds_ += watch.seconds();
}

void Writer::write_checksums(const std::vector<model::Checksum>& mine) {
  // Every rank must give an attribute whole. This one is 1/4096 of its dataset at most.
  const std::vector<model::Checksum> all = comm().all_gather(mine);
  const hsize_t shape[] = {all.size(), 2};
  const Handle space(H5Screate_simple(2, shape, nullptr));
  const Handle attribute(H5Acreate(dataset_.get(), model::checksums_attribute, H5T_NATIVE_UINT64,
                                   space.get(), H5P_DEFAULT, H5P_DEFAULT));
  require(attribute.valid() && H5Awrite(attribute.get(), H5T_NATIVE_UINT64, all.data()) >= 0);
}

void Writer::write_attribute(const char* name, hid_t type, const void* value) {
  const Handle scalar(H5Screate(H5S_SCALAR));
  const Handle attribute(
      H5Acreate(file_.get(), name, type, scalar.get(), H5P_DEFAULT, H5P_DEFAULT));
  require(attribute.valid() && H5Awrite(attribute.get(), type, value) >= 0);
}

void Writer::attribute(const char* name, const std::string& value) {
  // Strings of variable length cannot pass through MPI-IO.
  const Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type.get(), std::max<std::size_t>(value.size(), 1));
  H5Tset_strpad(type.get(), H5T_STR_NULLPAD);
  write_attribute(name, type.get(), value.c_str());
}

void Writer::attribute(const char* name, int value) {
  write_attribute(name, H5T_NATIVE_INT, &value);
}

void Writer::flush() {
  errno = 0;
  // With MPI-IO this also has every rank flush its own node's cache.
  require(H5Fflush(file_.get(), H5F_SCOPE_GLOBAL) >= 0);
  comm().agree([&] {
    if (pending_) pending_->sync();
  });
}

void Writer::commit() {
  flush();
  require(H5Fclose(file_.release()) >= 0);
  comm().agree([&] {
    if (pending_) pending_->commit();
  });
}

}  // namespace blendspace::store
