#include "store/writer.hpp"

#include <linux/limits.h>
#include <sys/xattr.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <filesystem>
#include <utility>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/strings.hpp"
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

/// Between machines, Open MPI makes FILE-JOB-PROCESS.lock for a shared file pointer. Nothing here
/// uses that, and a signal would leave it behind.
void remove_pointer_file(const std::filesystem::path& file) {
  const std::string prefix = file.filename().string() + "-";
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(file.parent_path(), ignored)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(prefix) && name.ends_with(".lock")) remove(entry.path(), ignored);
  }
}

/// The start of Lustre's `lov_user_md`.
struct LustreLayout {
  std::uint32_t magic;
  std::uint32_t pattern;
  std::uint64_t object[2];
  std::uint32_t stripe_size;
  std::uint16_t stripe_count;
};

/// 0 unless the file is on Lustre, and has a plain layout such as MPI asks for.
Index lustre_stripes(const std::filesystem::path& file) {
  constexpr std::uint32_t version_1 = 0x0BD10BD0;
  constexpr std::uint32_t version_3 = 0x0BD30BD0;
  std::vector<char> bytes(XATTR_SIZE_MAX);
  LustreLayout layout{};
  if (getxattr(file.c_str(), "lustre.lov", bytes.data(), bytes.size()) < 0) return 0;
  std::memcpy(&layout, bytes.data(), sizeof layout);
  return layout.magic == version_1 || layout.magic == version_3 ? layout.stripe_count : 0;
}

/// Collective. Over how many storage targets of a parallel file system BLENDSPACE_STRIPES asks to
/// spread a file, or 0.
Index wanted_stripes(parallel::Comm comm) {
  const char* variable = std::getenv("BLENDSPACE_STRIPES");
  const std::string text = comm.broadcast(variable != nullptr ? variable : "");
  const Index stripes = text.empty() ? 0 : parse_integer(text).value_or(-1);
  if (stripes < 0)
    fail<UsageError>("BLENDSPACE_STRIPES is '{}'; give a count such as 16, or unset it", text);
  return stripes;
}

/// Local. MPI drops a hint that it has no driver for, so this asks the file system what came of it.
/// It warns once for each process.
void warn_unless_striped(const std::filesystem::path& file, Index wanted) {
  static std::atomic<bool> has_warned = false;
  if (wanted == 0 || lustre_stripes(file) == wanted || has_warned.exchange(true)) return;
  log::warn(fmt::format(
      "BLENDSPACE_STRIPES asks for {0}, but the file did not get them: this MPI has no driver for "
      "Lustre, or the folder is not on a Lustre with so many targets; on Lustre, run `lfs "
      "setstripe -c {1} {2}` first, and unset the variable",
      counted(wanted, "stripe"), wanted, file.parent_path().string()));
}

Handle file_access(parallel::Comm comm, Index stripes) {
  Handle access = model::creating_access(false);
  if (comm.size() == 1 && stripes == 0) return access;
  MPI_Info hints = MPI_INFO_NULL;
  MPI_Info_create(&hints);
  if (stripes > 0) {
    // The standard's names, and those of Open MPI's own I/O.
    for (const char* name : {"striping_factor", "stripe_width"})
      MPI_Info_set(hints, name, std::to_string(stripes).c_str());
    for (const char* name : {"striping_unit", "stripe_size"})
      MPI_Info_set(hints, name, std::to_string(slab_bytes).c_str());
  }
  H5Pset_fapl_mpio(access.get(), comm.get(), hints);
  MPI_Info_free(&hints);
  H5Pset_coll_metadata_write(access.get(), true);
  return access;
}

}  // namespace

Writer::Writer(parallel::Comm comm, std::string path) : ArraySink(comm), target_(std::move(path)) {
  const Stopwatch watch;
  const model::Hdf5Lock lock;
  comm.agree([&] {
    if (comm.is_root()) pending_.emplace(target_);
  });
  const std::string temporary = comm.broadcast(pending_ ? pending_->path().string() : "");
  on_signal_ = remove_pending_on_signal(temporary);
  comm.agree([&] {
    std::error_code ignored;
    if (std::filesystem::exists(temporary, ignored)) return;
    fail("rank {} cannot see the folder of {}; write to a file system that all ranks share",
         comm.rank(), target_);
  });
  reserve(model::bytes_needed(0, 1));
  // A file's stripes are fixed when it is made, so MPI must be the one to make it.
  const Index stripes = wanted_stripes(comm);
  const auto if_striping = [&](void (PendingFile::*step)()) {
    if (stripes == 0) return;
    comm.agree([&] {
      if (pending_) (*pending_.*step)();
    });
  };
  if_striping(&PendingFile::remove_for_another);
  file_ = Handle(
      H5Fcreate(temporary.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, file_access(comm, stripes).get()));
  require(file_.valid());
  if_striping(&PendingFile::take_back);
  if (comm.is_root() && comm.size() > 1) remove_pointer_file(temporary);
  if (comm.is_root()) warn_unless_striped(temporary, stripes);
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
  // Each rank writes its own range at its own pace, so no row is sent to another to be written.
  bool is_written = true;
  std::exception_ptr failure;
  for (Index first = rows.begin(); first < rows.end() && is_written;) {
    const Index end = std::min(rows.end(), first / piece_rows * piece_rows + slab_rows);
    const Stopwatch producing;
    try {
      produce(first - rows.begin(), end - first, slab.data());
    } catch (...) {
      failure = std::current_exception();
      break;
    }
    seconds_ -= producing.seconds();
    model::add_checksums(slab.data(), first, end, row_bytes, checksums);
    errno = 0;
    is_written = model::write_rows(dataset_.get(), element, first, end - first, width, slab.data(),
                                   H5P_DEFAULT);
    if (is_written && pending_ && (end - first) * row_bytes > early_sync_bytes)
      pending_->start_sync();
    first = end;
    if (is_written)
      progress.update(static_cast<double>(first - rows.begin()), static_cast<double>(local_rows));
  }
  require(is_written);
  comm().agree([&] {
    if (failure) std::rethrow_exception(failure);
  });
  // Every rank must give an attribute whole. This one is 1/2048 of its dataset at most.
  require(model::write_checksums(dataset_.get(), comm().all_gather(checksums)));
  require(H5Dclose(dataset_.release()) >= 0);
  if (pending_ && rows.total() * row_bytes > early_sync_bytes) pending_->start_sync();
  seconds_ += watch.seconds();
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
