#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <limits>
#include <new>

#include "model/hdf5.hpp"

namespace blendspace::model {
namespace {

struct DriverFile : H5FD_t {
  int descriptor;
  haddr_t bytes;
  /// Where the file says that it ends.
  haddr_t end_of_addresses;
};

H5FD_t* open_for_driver(const char* name, unsigned /*flags*/, hid_t /*access*/, haddr_t /*most*/) {
  const int descriptor = open(name, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  struct stat status {};
  auto* file = fstat(descriptor, &status) == 0
                   ? new (std::nothrow)
                         DriverFile{{}, descriptor, static_cast<haddr_t>(status.st_size), 0}
                   : nullptr;
  if (file == nullptr) close(descriptor);
  return file;
}

herr_t read_for_driver(H5FD_t* file, H5FD_mem_t /*type*/, hid_t /*transfer*/, haddr_t address,
                       std::size_t bytes, void* out) {
  for (std::size_t done = 0; done < bytes;) {
    char* rest = static_cast<char*>(out) + done;
    const ssize_t got = pread(static_cast<DriverFile*>(file)->descriptor, rest, bytes - done,
                              static_cast<off_t>(address + done));
    if (got < 0 && errno != EINTR) return -1;
    if (got == 0) {
      // HDF5 reads ahead, and expects zeros past the end.
      std::memset(rest, 0, bytes - done);
      break;
    }
    done += std::max<ssize_t>(got, 0);
  }
  return 0;
}

/// It has no `cmp`, so no two openings count as the same file.
hid_t register_driver() {
  H5FD_class_t driver{};
#ifdef H5FD_CLASS_VERSION
  // HDF5 leaves the numbers from 256 to 511 to drivers that are not published.
  constexpr int unpublished_number = 413;
  driver.version = H5FD_CLASS_VERSION;
  driver.value = unpublished_number;
#endif
  driver.name = "blendspace";
  driver.maxaddr = std::numeric_limits<off_t>::max();
  driver.fc_degree = H5F_CLOSE_WEAK;
  driver.open = open_for_driver;
  driver.close = [](H5FD_t* file) {
    close(static_cast<DriverFile*>(file)->descriptor);
    delete static_cast<DriverFile*>(file);
    return 0;
  };
  driver.get_eoa = [](const H5FD_t* file, H5FD_mem_t) {
    return static_cast<const DriverFile*>(file)->end_of_addresses;
  };
  driver.set_eoa = [](H5FD_t* file, H5FD_mem_t, haddr_t address) {
    static_cast<DriverFile*>(file)->end_of_addresses = address;
    return 0;
  };
  driver.get_eof = [](const H5FD_t* file, H5FD_mem_t) {
    return static_cast<const DriverFile*>(file)->bytes;
  };
  driver.get_handle = [](H5FD_t* file, hid_t, void** handle) {
    *handle = &static_cast<DriverFile*>(file)->descriptor;
    return 0;
  };
  driver.read = read_for_driver;
  driver.write = [](H5FD_t*, H5FD_mem_t, hid_t, haddr_t, std::size_t, const void*) { return -1; };
  return H5FDregister(&driver);
}

}  // namespace

Handle private_reading_access() {
  const Hdf5Lock lock;
  static hid_t driver = H5I_INVALID_HID;
  // The host program may have closed the library since.
  if (H5Iget_type(driver) != H5I_VFL) driver = register_driver();
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_driver(access.get(), driver, nullptr);
  // A model never changes once it has its name, and some file systems refuse locks.
  H5Pset_file_locking(access.get(), false, true);
  return access;
}

}  // namespace blendspace::model
