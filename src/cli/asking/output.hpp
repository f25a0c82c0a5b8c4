#pragma once

#include <nlohmann/json.hpp>

#include <string>

namespace blendspace::cli {

using Json = nlohmann::ordered_json;

/// One line of JSON, with its line break.
std::string json_line(const Json& value);

/// A string as it is, a number to six digits, and a list between commas.
std::string plain(const Json& value);

/// A list of objects: aligned under their keys on a terminal, and otherwise as TSV without a
/// header. A member that is itself a list of objects follows on lines of its own, one column in.
std::string tabulated(const Json& rows);

}  // namespace blendspace::cli
