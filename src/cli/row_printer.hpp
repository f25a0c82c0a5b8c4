#pragma once

#include <string>
#include <utility>

#include "cli/output.hpp"

namespace blendspace::cli {

/// Prints rows as they come, in the form that the flags ask for. Only a terminal's wait for the
/// end, so that they can be aligned.
class RowPrinter {
 public:
  /// What follows the model on the command line is the `query` of JSON.
  RowPrinter(const Arguments& arguments, Columns columns)
      : arguments_(arguments), columns_(std::move(columns)) {}

  void warn(const std::string& warning);
  void add(const Json& row);
  void finish();

 private:
  void begin();

  const Arguments& arguments_;
  Columns columns_;
  Index rows_ = 0;
  Index warned_ = 0;
  Json warnings_ = Json::array();
  Json to_align_ = Json::array();
};

}  // namespace blendspace::cli
