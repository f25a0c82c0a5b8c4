#include "store/writer.hpp"

#include <algorithm>
#include <cerrno>
#include <exception>
#include <utility>

#include "core/error.hpp"
#include "core/log.hpp"
#include "model/writing.hpp"
#include "parallel/partition.hpp"
#include "parallel/runtime.hpp"

namespace blendspace::store {
namespace {

using model::Handle;

/// From this size on, the disk is asked to start on a write at once.
constexpr Index early_sync_bytes = 1 << 20;
/// This bounds the memory of a write.
constexpr Index slab_bytes = 8 << 20;
static_assert(Writer::flat == model::flat);

Handle file_access(parallel::Comm comm) {
  Handle access = model::creating_access(false);
  if (comm.size() > 1) {
    H5Pset_fapl_mpio(access.get(), comm.get(), MPI_INFO_NULL);
    H5Pset_coll_metadata_write(access.get(), true);
  }
  return access;
}

Handle transfer_mode(parallel::Comm comm) {
  Handle transfer(H5Pcreate(H5P_DATASET_XFER));
  if (comm.size() > 1) H5Pset_dxpl_mpio(transfer.get(), H5FD_MPIO_COLLECTIVE);
  return transfer;
}

}  // namespace

Writer::Writer(parallel::Comm comm, std::string path) : ArraySink(comm), target_(std::move(path)) {
  const Stopwatch watch;
  const model::Hdf5Lock lock;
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
  reserve(model::bytes_needed(0, 1));
  file_ = Handle(H5Fcreate(temporary.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, file_access(comm).get()));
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
  reserved_ += more_bytes;
  comm().agree([&] {
    if (pending_) pending_->reserve(reserved_);
  });
}

void Writer::stream(const std::string& path, Element element, Index local_rows, Index width,
                    const Producer& produce) {
  const Stopwatch watch;
  const auto rows = parallel::Partition::from_local_size(comm(), local_rows);
  const Index row_bytes = static_cast<Index>(bytes_of(element)) * std::max<Index>(width, 1);
  reserve(model::bytes_needed(rows.total(), row_bytes));
  const model::Hdf5Lock lock;
  dataset_ = model::create_dataset(file_.get(), path, element, rows.total(), width);
  require(dataset_.valid());

  // Slabs end where pieces do, so that a piece has one checksum for each rank that writes in it.
  const Index piece_rows = model::rows_per_piece(row_bytes);
  const Index slab_rows = std::max<Index>(1, slab_bytes / (piece_rows * row_bytes)) * piece_rows;
  Buffer<std::byte> slab(std::max<Index>(1, std::min(slab_rows, local_rows)) * row_bytes);
  Progress progress("writing " + path);
  std::vector<model::Checksum> checksums;
  for (Index first = rows.begin(); comm().any(first < rows.end());) {
    const Index end = std::min(rows.end(), first / piece_rows * piece_rows + slab_rows);
    const Stopwatch producing;
    comm().agree([&] {
      if (end > first) produce(first - rows.begin(), end - first, slab.data());
    });
    seconds_ -= producing.seconds();
    model::add_checksums(slab.data(), first, end, row_bytes, checksums);
    errno = 0;
    require(model::write_rows(dataset_.get(), element, first, end - first, width, slab.data(),
                              transfer_mode(comm()).get()));
    if (pending_ && (end - first) * row_bytes > early_sync_bytes) pending_->start_sync();
    first = end;
    progress.update(static_cast<double>(first - rows.begin()), static_cast<double>(local_rows));
  }
  // Every rank must give an attribute whole. This one is 1/2048 of its dataset at most.
  require(model::write_checksums(dataset_.get(), comm().all_gather(checksums)));
  require(H5Dclose(dataset_.release()) >= 0);
  if (pending_ && rows.total() * row_bytes > early_sync_bytes) pending_->start_sync();
  seconds_ += watch.seconds();
}

void Writer::attribute(const char* name, const std::string& value) {
  const model::Hdf5Lock lock;
  require(model::write_attribute(file_.get(), name, value));
}

void Writer::attribute(const char* name, int value) {
  const model::Hdf5Lock lock;
  require(model::write_attribute(file_.get(), name, value));
}

void Writer::flush() {
  const model::Hdf5Lock lock;
  errno = 0;
  // With MPI-IO this also has every rank flush its own node's cache.
  require(H5Fflush(file_.get(), H5F_SCOPE_GLOBAL) >= 0);
  comm().agree([&] {
    if (pending_) pending_->sync();
  });
}

void Writer::commit() {
  const model::Hdf5Lock lock;
  flush();
  require(H5Fclose(file_.release()) >= 0);
  comm().agree([&] {
    if (pending_) pending_->commit();
  });
}

}  // namespace blendspace::store
