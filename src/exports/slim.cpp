#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/output_file.hpp"
#include "core/pending_file.hpp"
#include "core/random.hpp"
#include "exports/exports.hpp"
#include "learned/schema.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

namespace blendspace::exports {
namespace {

using model::Handle;

class SlimWriter {
 public:
  SlimWriter(const model::File& from, const std::string& path)
      : from_(from), name_(path), pending_(path) {
    constexpr hsize_t page = 4096;
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_libver_bounds(access.get(), H5F_LIBVER_V110, H5F_LIBVER_V110);
    H5Pset_file_locking(access.get(), false, true);
    H5Pset_alignment(access.get(), 32 * page, page);
    H5Pset_create_intermediate_group(links_.get(), 1);
    // After a failed write HDF5 may crash as it shuts down, so the space is claimed first.
    const auto factor_bytes =
        static_cast<std::uintmax_t>(from.rows("/rows/factors") * from.width("/rows/factors")) *
        sizeof(float);
    file_ = Handle(H5Fcreate(pending_.path().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.get()));
    pending_.reserve(factor_bytes + from.rows("/rows/labels/bytes") + 16 * from.rows("/rows/kind"));
    require(file_.valid());
  }

  void copy(const std::string& path) {
    if (!from_.has(path)) return;
    // HDF5 copies chunks without looking into them.
    from_.verify(path);
    require(H5Ocopy(from_.handle(), path.c_str(), file_.get(), path.c_str(), H5P_DEFAULT,
                    links_.get()) >= 0);
  }

  void copy_attribute(const char* name) {
    const Handle source(H5Aopen(from_.handle(), name, H5P_DEFAULT));
    const Handle type(H5Aget_type(source.get()));
    std::string bytes(H5Tget_size(type.get()), '\0');
    require(H5Aread(source.get(), type.get(), bytes.data()) >= 0);
    attach(file_.get(), name, type.get(), bytes.data());
  }

  void copy_contiguous(const std::string& path) {
    const Index rows = from_.rows(path);
    const auto width = static_cast<hsize_t>(from_.width(path));
    const hsize_t shape[] = {static_cast<hsize_t>(rows), width};
    const Handle space(H5Screate_simple(2, shape, nullptr));
    const Handle dataset(H5Dcreate(file_.get(), path.c_str(), H5T_NATIVE_FLOAT, space.get(),
                                   links_.get(), H5P_DEFAULT, H5P_DEFAULT));
    std::uint64_t sum = 0;
    for (Index first = 0; first < rows; first += model::hashed_rows) {
      const hsize_t start[] = {static_cast<hsize_t>(first), 0};
      const hsize_t extent[] = {static_cast<hsize_t>(std::min(model::hashed_rows, rows - first)),
                                width};
      Buffer<char> slab(extent[0] * width * sizeof(float));
      from_.read_into(path, Element::float32, first, static_cast<Index>(extent[0]), slab.data());
      sum += mix(first, hash({slab.data(), slab.size()}));
      H5Sselect_hyperslab(space.get(), H5S_SELECT_SET, start, nullptr, extent, nullptr);
      require(H5Dwrite(dataset.get(), H5T_NATIVE_FLOAT,
                       Handle(H5Screate_simple(2, extent, nullptr)).get(), space.get(), H5P_DEFAULT,
                       slab.data()) >= 0);
    }
    attach(dataset.get(), model::hash_attribute, H5T_NATIVE_UINT64, &sum);
  }

  void commit() {
    require(H5Fclose(file_.release()) >= 0);
    pending_.commit();
  }

 private:
  void require(bool succeeded) const {
    if (!succeeded)
      fail("cannot copy {} to {}; check that the model is whole and the disk has room",
           from_.path(), name_);
  }

  void attach(hid_t object, const char* name, hid_t type, const void* value) const {
    const Handle attribute(H5Acreate(object, name, type, Handle(H5Screate(H5S_SCALAR)).get(),
                                     H5P_DEFAULT, H5P_DEFAULT));
    require(H5Awrite(attribute.get(), type, value) >= 0);
  }

  const model::File& from_;
  std::string name_;
  PendingFile pending_;
  Handle links_{H5Pcreate(H5P_LINK_CREATE)};
  Handle file_;
};

}  // namespace

void write_slim(const query::Session& session, const std::string& path) {
  const model::Model& model = session.model;
  SlimWriter slim(model.file, path);
  for (const char* name : {"format", "format_version", "method", "model_id", "version"})
    slim.copy_attribute(name);
  slim.copy_contiguous("/rows/factors");
  for (const char* part :
       {"/rows/labels", "/rows/kind", "/rows/means", "/singular_values", "/residuals", "/aliases",
        "/description", "/recipe", "/relations", "/topics", "/categories", "/convergence",
        "/diagnostics", "/alignment", "/explained_variance", "/explained_variance_ratio"})
    slim.copy(part);
  if (session.learned.exists()) {
    namespace schema = learned::schema;
    for (const char* part :
         {schema::concepts, schema::operators, schema::denials, schema::loops, schema::calibration})
      slim.copy(part);
  }
  const bool asks_columns =
      session.corpus.exists() ||
      std::ranges::any_of(model.description.sources, &model::SourceSummary::transposed);
  if (asks_columns) slim.copy("/columns");
  for (std::size_t b = 0; b < model.blocks.size(); ++b) {
    slim.copy(model::block_path(b) + "/row_scales");
    if (asks_columns) slim.copy(model::block_path(b) + "/columns");
  }
  slim.commit();
}

}  // namespace blendspace::exports
