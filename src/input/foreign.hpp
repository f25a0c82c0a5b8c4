#pragma once

#include <string>

#include "input/lines.hpp"

namespace blendspace::input {

/// The name of an XML file's first element; empty for any other file.
std::string xml_root(const Head& head);

/// Names a format that no reader takes, with a way to convert it, before one can misread it.
/// @throws InputError
void refuse_foreign_format(const Head& head);

}  // namespace blendspace::input
