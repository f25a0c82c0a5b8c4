#pragma once

#include "model/hdf5.hpp"

namespace blendspace::model {

/// Properties for `H5Fopen` that read a file without locks, and apart from every other opening.
///
/// With its own drivers, HDF5 gives all who open one inode the same cache and settings. So h5py, in
/// the same process, could not open a file that is open here; and a file that has been written over
/// would be read by the layout of the old one. `H5Fget_vfd_handle` gives the descriptor.
Handle private_reading_access();

}  // namespace blendspace::model
