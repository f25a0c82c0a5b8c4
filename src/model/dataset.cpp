#include "model/dataset.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <utility>

#include "core/buffer.hpp"
#include "core/error.hpp"

namespace blendspace::model {
namespace {

std::optional<Element> element_in(hid_t dataset) {
  const Handle type(H5Dget_type(dataset));
  for (int i = 0; i <= static_cast<int>(Element::float64); ++i) {
    if (H5Tequal(type.get(), hdf5_type(static_cast<Element>(i))) > 0)
      return static_cast<Element>(i);
  }
  return std::nullopt;
}

/// Nothing if they cannot be read, or do not cover the rows in order.
std::optional<std::vector<Checksum>> checksums_of(hid_t dataset, Index rows) {
  if (H5Aexists(dataset, checksums_attribute) == 0) return std::vector<Checksum>();
  const Handle attribute(H5Aopen(dataset, checksums_attribute, H5P_DEFAULT));
  const hssize_t numbers =
      H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute.get())).get());
  if (numbers <= 0 || numbers % 2 != 0) return std::nullopt;
  std::vector<Checksum> checksums(numbers / 2);
  if (H5Aread(attribute.get(), H5T_NATIVE_UINT64, checksums.data()) < 0 ||
      !std::ranges::is_sorted(checksums, {}, &Checksum::end) ||
      checksums.back().end != static_cast<std::uint64_t>(rows))
    return std::nullopt;
  return checksums;
}

/// Stored counts never reach the sign bit.
bool have_same_bits(Element stored, Element wanted) {
  return stored == wanted || (stored == Element::uint64 && wanted == Element::int64);
}

}  // namespace

void Origin::fail_damaged(const std::string& part) const {
  fail<Damaged>("{} is truncated or damaged: {} cannot be read; copy the file again, or rebuild it",
                path, part);
}

Origin::State Origin::state() const {
  constexpr Index nanoseconds = 1'000'000'000;
  struct stat status {};
  if (fstat(descriptor, &status) != 0) return {};
  return {status.st_size, status.st_mtim.tv_sec * nanoseconds + status.st_mtim.tv_nsec};
}

Dataset::Dataset(const Origin& origin, std::string its_path)
    : path(std::move(its_path)), origin_(origin) {
  const Hdf5Lock lock;
  handle_ = Handle(H5Dopen(origin.file.get(), path.c_str(), H5P_DEFAULT));
  const Handle space(H5Dget_space(handle_.get()));
  const int dimensions = H5Sget_simple_extent_ndims(space.get());
  if (dimensions < 1 || dimensions > 2) fail_damaged();
  hsize_t shape[] = {0, 1};
  H5Sget_simple_extent_dims(space.get(), shape, nullptr);
  rows = static_cast<Index>(shape[0]);
  width = static_cast<Index>(shape[1]);
  is_flat = dimensions == 1;

  const std::optional<Element> stored = element_in(handle_.get());
  std::optional<std::vector<Checksum>> checksums = checksums_of(handle_.get(), rows);
  if (!stored || !checksums) fail_damaged();
  element = *stored;
  checksums_ = std::move(*checksums);
  if (const haddr_t offset = H5Dget_offset(handle_.get()); offset != HADDR_UNDEF)
    offset_ = static_cast<Index>(offset);
  if (offset_ >= 0 && offset_ + rows * row_bytes() > origin.bytes) fail_damaged();

  piece_rows = checksums_.empty() ? chunks_.rows_per_chunk() : rows_per_piece(row_bytes());
  if (checksums_.empty()) chunks_.verify_slim_factors();
}

void Dataset::convert(Element wanted, Index count, void* numbers) const {
  if (have_same_bits(element, wanted)) return;
  const Hdf5Lock lock;
  if (H5Tconvert(hdf5_type(element), hdf5_type(wanted), count, numbers, nullptr, H5P_DEFAULT) < 0)
    fail_damaged();
}

Index Dataset::offset_as(Element wanted) const {
  // Another tool may have copied the dataset into a layout that cannot be mapped.
  const bool fits = offset_ >= 0 && have_same_bits(element, wanted) &&
                    offset_ % static_cast<Index>(bytes_of(element)) == 0;
  return fits ? offset_ : -1;
}

void Dataset::read_unchecked(Index first, Index count, void* out) const {
  if (offset_ >= 0) {
    // This needs no HDF5, and so no lock.
    for (Index done = 0, all = count * row_bytes(); done < all;) {
      const ssize_t got = pread(origin_.descriptor, static_cast<char*>(out) + done, all - done,
                                offset_ + first * row_bytes() + done);
      if (got == 0 || (got < 0 && errno != EINTR)) fail_damaged();
      done += std::max<ssize_t>(got, 0);
    }
    return;
  }
  const Hdf5Lock lock;
  const hsize_t start[] = {static_cast<hsize_t>(first), 0};
  const hsize_t extent[] = {static_cast<hsize_t>(count), static_cast<hsize_t>(width)};
  const Handle in_file(H5Dget_space(handle_.get()));
  H5Sselect_hyperslab(in_file.get(), H5S_SELECT_SET, start, nullptr, extent, nullptr);
  const Handle in_memory(H5Screate_simple(is_flat ? 1 : 2, extent, nullptr));
  // HDF5 reads zeros past the end of a file that has been cut short since it was opened.
  if (H5Dread(handle_.get(), hdf5_type(element), in_memory.get(), in_file.get(), H5P_DEFAULT, out) <
          0 ||
      origin_.state().bytes < origin_.bytes)
    fail_damaged();
}

void Dataset::check(Index first, Index end, const char* bytes) const {
  auto checksum =
      std::ranges::upper_bound(checksums_, static_cast<std::uint64_t>(first), {}, &Checksum::end);
  while (first < end) {
    const bool has_checksum = checksum != checksums_.end();
    const Index stop =
        std::min(end, has_checksum ? static_cast<Index>(checksum->end) : first + piece_rows);
    const std::string_view piece(bytes, (stop - first) * row_bytes());
    if (has_checksum ? hash(piece) != (checksum++)->hash : chunks_.is_hole(piece)) fail_damaged();
    bytes += piece.size();
    first = stop;
  }
}

void Dataset::read(Element wanted, Index first, Index count, void* out) const {
  if (first < 0 || count < 0 || first + count > rows) fail_damaged();
  const Index end = first + count;
  const Index out_row_bytes = width * static_cast<Index>(bytes_of(wanted));
  Buffer<char> piece;
  for (char* next = static_cast<char*>(out); first < end && width > 0;) {
    const Index piece_first = first / piece_rows * piece_rows;
    const Index piece_end = std::min(rows, piece_first + piece_rows);
    const Index taken = std::min(end, piece_end) - first;
    const bool in_place = taken == piece_end - piece_first && have_same_bits(element, wanted);
    if (!in_place) piece.resize((piece_end - piece_first) * (row_bytes() + out_row_bytes));
    char* stored = in_place ? next : piece.data();
    read_unchecked(piece_first, piece_end - piece_first, stored);
    check(piece_first, piece_end, stored);
    if (!in_place) {
      stored += (first - piece_first) * row_bytes();
      convert(wanted, taken * width, stored);
      std::memcpy(next, stored, taken * out_row_bytes);
    }
    next += taken * out_row_bytes;
    first += taken;
  }
}

void Dataset::verify() const {
  Buffer<char> piece(std::min(rows, piece_rows) * row_bytes());
  for (Index first = 0; first < rows; first += piece_rows)
    read(element, first, std::min(piece_rows, rows - first), piece.data());
}

}  // namespace blendspace::model
