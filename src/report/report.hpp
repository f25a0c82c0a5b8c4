#pragma once

#include "model/sweep.hpp"
#include "query/session.hpp"

#include <string>

/// Self-contained HTML pages, whose size does not grow with the model.
namespace blendspace::report {

void write_model_page(const query::Session& session, const std::string& path);
void write_sweep_page(const model::Sweep& sweep, const std::string& path);

}  // namespace blendspace::report
