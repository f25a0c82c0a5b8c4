#include "model/older/chunks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/buffer.hpp"
#include "core/random.hpp"
#include "model/dataset.hpp"

namespace blendspace::model::older {
namespace {

/// The sum of the XXH3 hashes of the slabs of `hashed_rows` rows, each mixed with its position.
constexpr const char* hash_attribute = "xxh3";
constexpr Index hashed_rows = 1024;

}  // namespace

Index Chunks::rows_per_chunk() const {
  hsize_t shape[] = {0, 1};
  const Handle creation(H5Dget_create_plist(dataset_.handle_.get()));
  return H5Pget_chunk(creation.get(), 2, shape) > 0 ? static_cast<Index>(shape[0]) : hashed_rows;
}

void Chunks::verify_slim_factors() const {
  const hid_t id = dataset_.handle_.get();
  if (H5Aexists(id, hash_attribute) <= 0) return;
  std::uint64_t left = 0;
  H5Aread(Handle(H5Aopen(id, hash_attribute, H5P_DEFAULT)).get(), H5T_NATIVE_UINT64, &left);
  Buffer<char> slab;
  for (Index first = 0; first < dataset_.rows; first += hashed_rows) {
    const Index count = std::min(hashed_rows, dataset_.rows - first);
    slab.resize(count * dataset_.width * sizeof(float));
    dataset_.read(Element::float32, first, count, slab.data());
    left -= mix(first, hash({slab.data(), slab.size()}));
  }
  if (left != 0) dataset_.fail_damaged();
}

bool Chunks::has_unit_columns() const {
  const Hdf5Lock always_before_the_lazy_lock;
  return has_unit_columns_.get([&] {
    double squares = 0;
    Buffer<double> chunk(dataset_.piece_rows * dataset_.width);
    for (Index first = 0; first < dataset_.rows; first += dataset_.piece_rows) {
      const Index count = std::min(dataset_.piece_rows, dataset_.rows - first);
      const Index numbers = count * dataset_.width;
      dataset_.read_unchecked(first, count, chunk.data());
      dataset_.convert(Element::float64, numbers, chunk.data());
      squares = std::inner_product(chunk.data(), chunk.data() + numbers, chunk.data(), squares);
    }
    constexpr double rounding = 1e-4;
    return std::abs(squares / static_cast<double>(dataset_.width) - 1) < rounding;
  });
}

bool Chunks::is_hole(std::string_view chunk) const {
  if (chunk.find_first_not_of('\0') != std::string_view::npos) return false;
  const std::string& path = dataset_.path;
  const std::string name = path.substr(path.rfind('/') + 1);
  // Rows without cells are zeros, but then the other rows make every column a unit vector.
  if (name == "factors") return !has_unit_columns();
  constexpr std::array never_zero{"bytes",   "singular_values", "column_scales", "alpha",
                                  "levels",  "description",     "recipe",        "identity",
                                  "balance", "rotation"};
  const bool ascends = name == "offsets" ||
                       (path.starts_with("/blocks/") && (name == "starts" || name == "columns"));
  // The last string table of a checkpoint may hold empty strings alone.
  return std::ranges::count(never_zero, name) > 0 ||
         (ascends && dataset_.rows > 1 && !path.starts_with("/last_names"));
}

}  // namespace blendspace::model::older
