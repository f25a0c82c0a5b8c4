#pragma once

#include <hdf5.h>

#include <mutex>
#include <utility>

#include "core/element.hpp"

namespace blendspace::model {

/// HDF5 is seldom built to be thread-safe, so whatever calls it holds one of these. They may nest.
class Hdf5Lock {
 public:
  /// Failures are reported by their callers, in the user's terms.
  Hdf5Lock() { H5Eset_auto(H5E_DEFAULT, nullptr, nullptr); }

 private:
  static std::recursive_mutex& mutex() {
    // Never destroyed, since a user's static StoredModel may be closed after it would be.
    static auto* const only = new std::recursive_mutex;
    return *only;
  }
  std::lock_guard<std::recursive_mutex> held_{mutex()};
};

/// Owns an HDF5 identifier of any sort. A negative one, which is HDF5's failure, owns nothing.
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& from) noexcept : id_(from.release()) {}
  Handle& operator=(Handle from) noexcept {
    std::swap(id_, from.id_);
    return *this;
  }
  ~Handle() {
    if (!valid()) return;
    const Hdf5Lock lock;
    H5Idec_ref(id_);
  }

  bool valid() const { return id_ >= 0; }
  hid_t get() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

inline hid_t hdf5_type(Element element) {
  const hid_t types[] = {H5T_NATIVE_UINT8, H5T_NATIVE_UINT16, H5T_NATIVE_UINT32, H5T_NATIVE_UINT64,
                         H5T_NATIVE_INT64, H5T_NATIVE_FLOAT,  H5T_NATIVE_DOUBLE};
  return types[static_cast<int>(element)];
}

/// Properties for `H5Fopen` that read a file without locks, and apart from every other opening.
///
/// With its own drivers, HDF5 gives all who open one inode the same cache and settings. So h5py, in
/// the same process, could not open a file that is open here; and a file that has been written over
/// would be read by the layout of the old one. `H5Fget_vfd_handle` gives the descriptor.
Handle private_reading_access();

}  // namespace blendspace::model
