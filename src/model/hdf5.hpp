#pragma once

#include <hdf5.h>

#include <utility>

#include "core/element.hpp"

namespace blendspace::model {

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
    if (valid()) H5Idec_ref(id_);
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

}  // namespace blendspace::model
