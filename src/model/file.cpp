#include "model/file.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <memory>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/random.hpp"
#include "core/strings.hpp"
#include "model/layout.hpp"

namespace blendspace::model {

namespace {

int descriptor_of(hid_t file) {
  void* descriptor = nullptr;
  return H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor) >= 0 ? *static_cast<int*>(descriptor)
                                                                : -1;
}

/// The file's size now, under whatever name; -1 if that cannot be learned.
Index size_on_disk(hid_t file) {
  struct stat status {};
  return fstat(descriptor_of(file), &status) == 0 ? status.st_size : -1;
}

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
  const htri_t exists = H5Aexists(dataset, checksums_attribute);
  if (exists == 0) return std::vector<Checksum>();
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

}  // namespace

File::File(std::string path) : path_(std::move(path)) {
  H5Eset_auto(H5E_DEFAULT, nullptr, nullptr);
  if (access(path_.c_str(), R_OK) != 0)
    fail("cannot read {}: {}; check the path", path_, std::strerror(errno));
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path_, ignored) || H5Fis_hdf5(path_.c_str()) <= 0) {
    fail(
        "{} is not a Blendspace model, nor any HDF5 file; name a file that `blendspace build` "
        "wrote",
        path_);
  }
  const Handle settings(H5Pcreate(H5P_FILE_ACCESS));
  // A model never changes once it has its name, and some file systems refuse locks.
  H5Pset_file_locking(settings.get(), false, true);
  // Readers keep what they have read themselves.
  H5Pset_cache(settings.get(), 0, 0, 0, 1);
  file_ = Handle(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, settings.get()));
  if (!file_.valid()) fail_damaged("its header");
  size_ = size_on_disk(file_.get());
}

void File::fail_damaged(const std::string& part) const {
  fail<Damaged>("{} is truncated or damaged: {} cannot be read; copy the file again, or rebuild it",
                path_, part);
}

bool File::has(const std::string& path) const {
  for (std::size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    const htri_t exists = H5Lexists(file_.get(), path.substr(0, end).c_str(), H5P_DEFAULT);
    if (exists < 0) fail_damaged(path);
    if (exists == 0) return false;
  }
  return true;
}

const File::Dataset& File::dataset(const std::string& path) const {
  if (const auto known = datasets_.find(path); known != datasets_.end()) return known->second;
  Dataset data{Handle(H5Dopen(file_.get(), path.c_str(), H5P_DEFAULT))};
  const Handle space(H5Dget_space(data.handle.get()));
  const int dimensions = H5Sget_simple_extent_ndims(space.get());
  if (dimensions < 1 || dimensions > 2) fail_damaged(path);
  hsize_t shape[] = {0, 1};
  H5Sget_simple_extent_dims(space.get(), shape, nullptr);
  data.rows = static_cast<Index>(shape[0]);
  data.width = static_cast<Index>(shape[1]);
  const Handle creation(H5Dget_create_plist(data.handle.get()));
  data.is_flat = dimensions == 1;
  const std::optional<Element> element = element_in(data.handle.get());
  std::optional<std::vector<Checksum>> checksums = checksums_of(data.handle.get(), data.rows);
  if (!element || !checksums) fail_damaged(path);
  data.element = *element;
  data.checksums = std::move(*checksums);
  data.chunk_rows =
      data.checksums.empty()
          ? hashed_rows
          : rows_per_chunk(data.rows, std::max<Index>(1, data.row_bytes()), data.is_flat);
  if (data.checksums.empty() && H5Pget_chunk(creation.get(), 2, shape) > 0)
    data.chunk_rows = static_cast<Index>(shape[0]);
  const Dataset& kept = datasets_[path] = std::move(data);
  if (H5Aexists(kept.handle.get(), hash_attribute) > 0) verify_unchunked(path, kept);
  return kept;
}

void File::verify_unchunked(const std::string& path, const Dataset& data) const {
  std::uint64_t left = 0;
  H5Aread(Handle(H5Aopen(data.handle.get(), hash_attribute, H5P_DEFAULT)).get(), H5T_NATIVE_UINT64,
          &left);
  Buffer<char> slab;
  for (Index first = 0; first < data.rows; first += hashed_rows) {
    const Index count = std::min(hashed_rows, data.rows - first);
    slab.resize(count * data.width * sizeof(float));
    read_into(path, Element::float32, first, count, slab.data());
    left -= mix(first, hash({slab.data(), slab.size()}));
  }
  if (left == 0) return;
  datasets_.erase(path);
  fail_damaged(path);
}

void File::read_stored(const std::string& path, const Dataset& data, Index first, Index count,
                       void* out) const {
  const hsize_t start[] = {static_cast<hsize_t>(first), 0};
  const hsize_t extent[] = {static_cast<hsize_t>(count), static_cast<hsize_t>(data.width)};
  const Handle in_file(H5Dget_space(data.handle.get()));
  H5Sselect_hyperslab(in_file.get(), H5S_SELECT_SET, start, nullptr, extent, nullptr);
  const Handle in_memory(
      H5Screate_simple(H5Sget_simple_extent_ndims(in_file.get()), extent, nullptr));
  // HDF5 reads zeros past the end of a file that has been cut short since it was opened.
  if (H5Dread(data.handle.get(), hdf5_type(data.element), in_memory.get(), in_file.get(),
              H5P_DEFAULT, out) < 0 ||
      size_on_disk(file_.get()) < size_)
    fail_damaged(path);
}

/// For a file without checksums of its own, in which a whole chunk of zeros is a hole unless the
/// dataset can hold one.
bool File::could_hold_zeros(const std::string& path, const Dataset& data) const {
  const std::string name = path.substr(path.rfind('/') + 1);
  if (data.has_zero_rows) return true;
  if (name == "factors") {
    // Rows without cells are zeros, but then the other rows make every column a unit vector.
    double squares = 0;
    Buffer<char> chunk(data.chunk_rows * data.width * sizeof(double));
    for (Index first = 0; first < data.rows; first += data.chunk_rows) {
      const Index count = std::min(data.chunk_rows, data.rows - first);
      read_stored(path, data, first, count, chunk.data());
      H5Tconvert(hdf5_type(data.element), H5T_NATIVE_DOUBLE, count * data.width, chunk.data(),
                 nullptr, H5P_DEFAULT);
      const auto* values = reinterpret_cast<const double*>(chunk.data());
      squares = std::inner_product(values, values + count * data.width, values, squares);
    }
    constexpr double rounding = 1e-4;
    return data.has_zero_rows = std::abs(squares / static_cast<double>(data.width) - 1) < rounding;
  }
  constexpr std::array never_zero{"bytes",   "singular_values", "column_scales", "alpha",
                                  "levels",  "description",     "recipe",        "identity",
                                  "balance", "rotation"};
  const bool ascends = name == "offsets" ||
                       (path.starts_with("/blocks/") && (name == "starts" || name == "columns"));
  // The last string table of a checkpoint may hold empty strings alone.
  return std::ranges::count(never_zero, name) == 0 &&
         (!ascends || data.rows == 1 || path.starts_with("/last_names"));
}

/// Rows `first` to `end` are whole chunks.
void File::check_rows(const std::string& path, const Dataset& data, Index first, Index end,
                      const char* bytes) const {
  auto checksum = std::ranges::upper_bound(data.checksums, static_cast<std::uint64_t>(first), {},
                                           &Checksum::end);
  while (first < end) {
    const bool has_checksum = checksum != data.checksums.end();
    const Index stop =
        std::min(end, has_checksum ? static_cast<Index>(checksum->end) : first + data.chunk_rows);
    const std::string_view piece(bytes, (stop - first) * data.row_bytes());
    const bool is_sound = has_checksum ? hash(piece) == (checksum++)->hash
                                       : piece.find_first_not_of('\0') != std::string_view::npos ||
                                             could_hold_zeros(path, data);
    if (!is_sound) fail_damaged(path);
    bytes += piece.size();
    first = stop;
  }
}

void File::read_into(const std::string& path, Element element, Index first, Index count,
                     void* out) const {
  const Dataset& data = dataset(path);
  if (first < 0 || count < 0 || first + count > data.rows) fail_damaged(path);
  const Index end = first + count;
  const Index out_row_bytes = data.width * static_cast<Index>(bytes_of(element));
  Buffer<char> chunk;
  for (char* next = static_cast<char*>(out); first < end && data.width > 0;) {
    const Index chunk_first = first / data.chunk_rows * data.chunk_rows;
    const Index chunk_end = std::min(data.rows, chunk_first + data.chunk_rows);
    const Index wanted = std::min(end, chunk_end) - first;
    const bool in_place = wanted == chunk_end - chunk_first && element == data.element;
    if (!in_place) chunk.resize(data.chunk_rows * (data.row_bytes() + out_row_bytes));
    char* stored = in_place ? next : chunk.data();
    read_stored(path, data, chunk_first, chunk_end - chunk_first, stored);
    check_rows(path, data, chunk_first, chunk_end, stored);
    if (!in_place) {
      stored += (first - chunk_first) * data.row_bytes();
      if (H5Tconvert(hdf5_type(data.element), hdf5_type(element), wanted * data.width, stored,
                     nullptr, H5P_DEFAULT) < 0)
        fail_damaged(path);
      std::memcpy(next, stored, wanted * out_row_bytes);
    }
    next += wanted * out_row_bytes;
    first += wanted;
  }
}

std::shared_ptr<const void> File::map(const std::string& path, Element element) const {
  const Dataset& data = dataset(path);
  const std::size_t bytes = data.rows * data.width * bytes_of(element);
  const haddr_t offset = H5Dget_offset(data.handle.get());
  // Another tool may have copied the dataset into a layout that cannot be mapped.
  if (offset == HADDR_UNDEF || offset % bytes_of(element) != 0 || element != data.element) {
    const auto copy = std::make_shared<Buffer<char>>(bytes);
    read_into(path, element, 0, data.rows, copy->data());
    return {copy, copy->data()};
  }
  verify(path);
  const std::size_t before = offset % sysconf(_SC_PAGESIZE);
  void* pages = mmap(nullptr, before + bytes, PROT_READ, MAP_SHARED, descriptor_of(file_.get()),
                     static_cast<off_t>(offset - before));
  if (pages == MAP_FAILED)
    fail("cannot map {} of {} into memory: {}; raise `ulimit -v`, or copy the file to a local disk",
         path, path_, std::strerror(errno));
  return {static_cast<const char*>(pages) + before,
          [=](const void* /*values*/) { munmap(pages, before + bytes); }};
}

void File::verify(const std::string& group) const {
  for (const Listed& listed : list(group)) {
    const Dataset& data = dataset(listed.path);
    Buffer<char> chunk(data.chunk_rows * data.row_bytes());
    for (Index first = 0; first < data.rows; first += data.chunk_rows)
      read_into(listed.path, data.element, first, std::min(data.chunk_rows, data.rows - first),
                chunk.data());
  }
}

std::vector<File::Listed> File::list(const std::string& group) const {
  const Handle object(H5Oopen(file_.get(), group.c_str(), H5P_DEFAULT));
  if (H5Iget_type(object.get()) == H5I_DATASET) {
    const Dataset& data = dataset(group);
    return {{group, data.element, data.rows, data.width, data.is_flat}};
  }
  std::vector<Listed> all;
  H5G_info_t info{};
  if (H5Gget_info(object.get(), &info) < 0) fail_damaged(group);
  for (hsize_t i = 0; i < info.nlinks; ++i) {
    std::array<char, 256> name{};
    if (H5Lget_name_by_idx(object.get(), ".", H5_INDEX_NAME, H5_ITER_INC, i, name.data(),
                           name.size(), H5P_DEFAULT) < 0)
      fail_damaged(group);
    std::ranges::move(list((group == "/" ? "" : group) + "/" + name.data()),
                      std::back_inserter(all));
  }
  return all;
}

std::string File::text(const std::string& path) const {
  const std::vector<char> bytes = whole<char>(path);
  return {bytes.begin(), bytes.end()};
}

std::string File::attribute(const char* name) const {
  const htri_t exists = H5Aexists(file_.get(), name);
  const Handle attribute(H5Aopen(file_.get(), name, H5P_DEFAULT));
  if (exists != 0 && !attribute.valid()) fail_damaged(fmt::format("its attribute {}", name));
  if (!attribute.valid() ||
      H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute.get())).get()) != 1)
    return "";
  const Handle type(H5Aget_type(attribute.get()));
  if (H5Tget_class(type.get()) != H5T_STRING) {
    Index number = 0;
    return H5Aread(attribute.get(), H5T_NATIVE_INT64, &number) < 0 ? "" : std::to_string(number);
  }
  if (H5Tis_variable_str(type.get()) > 0) {
    char* held = nullptr;
    H5Aread(attribute.get(), type.get(), &held);
    const std::unique_ptr<char, herr_t (*)(void*)> owner(held, H5free_memory);
    return held != nullptr ? held : "";
  }
  std::string text(H5Tget_size(type.get()), '\0');
  H5Aread(attribute.get(), type.get(), text.data());
  return text.substr(0, text.find('\0'));
}

void require_model(const File& file) {
  if (file.attribute("format") != format_name) {
    fail(
        "{} is an HDF5 file but not a Blendspace model, or it is damaged; name a file that "
        "`blendspace build` wrote",
        file.path());
  }
  const auto version = parse_integer(file.attribute("format_version"));
  if (!version || *version < 1) file.fail_damaged("its format version");
  if (*version > format_version) {
    fail("{} has format version {}, which is newer than this program's {}; upgrade Blendspace",
         file.path(), *version, format_version);
  }
}

const char* aligning_rotation(const File& file) {
  for (const char* path : {"/alignment/to_first", "/alignment/rotation"}) {
    if (file.has(path)) return path;
  }
  return nullptr;
}

}  // namespace blendspace::model
