#include "model/file.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <filesystem>

#include "core/error.hpp"
#include "core/strings.hpp"
#include "model/hdf5.hpp"
#include "model/layout.hpp"
#include "model/schema.hpp"

namespace blendspace::model {

File::File(std::string path) : opened_(std::make_shared<Opened>()) {
  const Hdf5Lock lock;
  Origin& origin = opened_->origin;
  origin.path = std::move(path);
  if (access(origin.path.c_str(), R_OK) != 0)
    fail("cannot read {}: {}; check the path", origin.path, std::strerror(errno));
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(origin.path, ignored) ||
      H5Fis_hdf5(origin.path.c_str()) <= 0) {
    fail(
        "{} is not a Blendspace model, nor any HDF5 file; name a file that `blendspace build` "
        "wrote",
        origin.path);
  }
  const Handle settings = private_reading_access();
  // Readers keep what they have read themselves.
  H5Pset_cache(settings.get(), 0, 0, 0, 1);
  origin.file = Handle(H5Fopen(origin.path.c_str(), H5F_ACC_RDONLY, settings.get()));
  void* descriptor = nullptr;
  if (H5Fget_vfd_handle(origin.file.get(), H5P_DEFAULT, &descriptor) < 0)
    fail_damaged("its header");
  origin.descriptor = *static_cast<int*>(descriptor);
  const Origin::State state = origin.state();
  origin.bytes = state.bytes;
  opened_->checked_at = state.changed_at;
}

bool File::has(const std::string& path) const {
  const Hdf5Lock lock;
  for (std::size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    const htri_t exists =
        H5Lexists(opened_->origin.file.get(), path.substr(0, end).c_str(), H5P_DEFAULT);
    if (exists < 0) fail_damaged(path);
    if (exists == 0) return false;
  }
  return true;
}

const Dataset& File::dataset(const std::string& path) const {
  const Hdf5Lock lock;
  return opened_->datasets.try_emplace(path, opened_->origin, path).first->second;
}

std::shared_ptr<const Pages> File::pages(const std::string& path, Element element) const {
  const Hdf5Lock lock;
  return {opened_,
          &opened_->pages.try_emplace({path, element}, dataset(path), element).first->second};
}

void File::verify(const std::string& group) const {
  for (const Dataset* each : list(group)) each->verify();
}

void File::require_unchanged() const {
  const Origin::State now = opened_->origin.state();
  if (now.bytes < opened_->origin.bytes) fail_damaged("its end");
  if (now.changed_at == opened_->checked_at) return;
  // It may only have been touched.
  const Hdf5Lock lock;
  for (const auto& [path, each] : opened_->datasets) each.verify();
  opened_->checked_at = now.changed_at;
}

std::vector<const Dataset*> File::list(const std::string& group) const {
  const Hdf5Lock lock;
  const Handle object(H5Oopen(opened_->origin.file.get(), group.c_str(), H5P_DEFAULT));
  if (H5Iget_type(object.get()) == H5I_DATASET) return {&dataset(group)};
  std::vector<const Dataset*> all;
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
  const Hdf5Lock lock;
  const htri_t exists = H5Aexists(opened_->origin.file.get(), name);
  const Handle attribute(H5Aopen(opened_->origin.file.get(), name, H5P_DEFAULT));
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

bool has_word_order(const File& file, std::size_t source) {
  const std::string group = schema::given(source);
  return file.has(group + "/texts") &&
         file.whole<std::uint8_t>(group + schema::word_order_mark).at(0) != 0;
}

const char* aligning_rotation(const File& file) {
  for (const char* path : {schema::rotation_to_first, schema::rotation}) {
    if (file.has(path)) return path;
  }
  return nullptr;
}

}  // namespace blendspace::model
