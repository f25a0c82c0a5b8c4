#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>

#include "blendspace/measures.hpp"
#include "query/session.hpp"

/// Self-contained HTML pages, whose size does not grow with the model.
namespace blendspace::report {

void write_model_page(const query::Session& session, const std::string& path);
nlohmann::json to_json(const Sweep& sweep);
void write_sweep_page(const Sweep& sweep, const std::string& path);

/// The page that `serve` shows. It asks the server for all that it draws.
std::string explorer_page();

}  // namespace blendspace::report
