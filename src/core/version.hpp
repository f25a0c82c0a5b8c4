#pragma once

namespace blendspace {

const char* program_version();

}  // namespace blendspace
