#include "cli/row_printer.hpp"

#include <fmt/format.h>

#include <vector>

#include "core/log.hpp"

namespace blendspace::cli {
namespace {

/// JSON has the warnings at its end, so they must be held until then.
constexpr Index most_repeated_warnings = 10'000;

std::string unbroken(const Json& value) {
  std::string line = json_line(value);
  line.pop_back();
  return line;
}

}  // namespace

void RowPrinter::warn(const std::string& warning) {
  log::warn(warning);
  if (++warned_ <= most_repeated_warnings) warnings_.push_back(warning);
}

void RowPrinter::begin() {
  if (arguments_.has("json")) {
    print_result(fmt::format(
        R"({{"query":{},"results":[)",
        unbroken(std::vector(arguments_.positional.begin() + 1, arguments_.positional.end()))));
  } else if (arguments_.has("header")) {
    print_result(header_line(columns_));
  }
}

void RowPrinter::add(const Json& row) {
  if (rows_++ == 0) begin();
  if (arguments_.has("json")) {
    print_result(fmt::format("{}{}", rows_ > 1 ? "," : "", unbroken(row)));
  } else if (arguments_.has("header")) {
    print_result(in_columns(Json::array({row}), columns_));
  } else if (is_terminal()) {
    to_align_.push_back(row);
  } else {
    print_result(tabulated(Json::array({row})));
  }
}

void RowPrinter::finish() {
  if (rows_ == 0) begin();
  if (!arguments_.has("json")) return print_result(tabulated(to_align_));
  if (warned_ > most_repeated_warnings)
    warnings_.push_back(fmt::format("and {} more, on standard error",
                                    with_commas(warned_ - most_repeated_warnings)));
  print_result(fmt::format("],\"warnings\":{}}}\n", unbroken(warnings_)));
}

}  // namespace blendspace::cli
