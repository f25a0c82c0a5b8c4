#include "core/version.hpp"

namespace blendspace {

const char* program_version() { return VERSION; }

}  // namespace blendspace
