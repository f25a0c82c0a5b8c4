#include "model/file.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/random.hpp"
#include "core/strings.hpp"
#include "model/layout.hpp"

namespace blendspace::model {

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
}

void File::fail_damaged(const std::string& part) const {
  fail("{} is truncated or damaged: {} cannot be read; copy the file again, or rebuild it", path_,
       part);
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
  data.chunk_rows =
      H5Pget_chunk(creation.get(), 2, shape) > 0 ? static_cast<Index>(shape[0]) : hashed_rows;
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

void File::read_into(const std::string& path, Element element, Index first, Index count,
                     void* out) const {
  const Dataset& data = dataset(path);
  if (first < 0 || count < 0 || first + count > data.rows) fail_damaged(path);
  if (count == 0 || data.width == 0) return;
  const hsize_t start[] = {static_cast<hsize_t>(first), 0};
  const hsize_t extent[] = {static_cast<hsize_t>(count), static_cast<hsize_t>(data.width)};
  const Handle in_file(H5Dget_space(data.handle.get()));
  H5Sselect_hyperslab(in_file.get(), H5S_SELECT_SET, start, nullptr, extent, nullptr);
  const Handle in_memory(
      H5Screate_simple(H5Sget_simple_extent_ndims(in_file.get()), extent, nullptr));
  if (H5Dread(data.handle.get(), hdf5_type(element), in_memory.get(), in_file.get(), H5P_DEFAULT,
              out) < 0)
    fail_damaged(path);
}

std::string File::text(const std::string& path) const {
  const std::vector<char> bytes = whole<char>(path);
  return {bytes.begin(), bytes.end()};
}

std::string File::attribute(const char* name) const {
  const Handle attribute(H5Aopen(file_.get(), name, H5P_DEFAULT));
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

}  // namespace blendspace::model
