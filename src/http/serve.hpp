#pragma once

#include "commands/command.hpp"

/// A read-only HTTP server for the commands that are marked as served.
namespace blendspace::http {

commands::Command serve_command();

}  // namespace blendspace::http
