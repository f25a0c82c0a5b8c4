#include "cli/printer.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>

#include "cli/tables.hpp"
#include "core/log.hpp"

namespace blendspace::cli {
namespace {

/// JSON has the warnings at its end, so they must be held until then.
constexpr Index most_repeated_warnings = 10'000;

std::string unbroken(const commands::Value& value) {
  std::string line = commands::json_line(value);
  line.pop_back();
  return line;
}

}  // namespace

void print_now(const std::string& text, std::FILE* out) {
  if (std::fwrite(text.data(), 1, text.size(), out) != text.size() || std::fflush(out) != 0 ||
      std::ferror(out) != 0)
    fail("cannot write to standard output: {}", std::strerror(errno));
}

void Printer::warn(const std::string& warning) {
  log::warn(warning);
  if (++warned_ <= most_repeated_warnings) warnings_.push_back(warning);
}

void Printer::print_start() {
  if (request_.is_for_data())
    fmt::print(out_, R"({{"query":{},"results":[)", unbroken(request_.words));
  if (request_.has_header()) fmt::print(out_, "{}", header_line(headings_));
}

void Printer::add(commands::Value row) {
  if (rows_++ == 0) print_start();
  switch (request_.form) {
    case commands::Form::data:
      return fmt::print(out_, "{}{}", rows_ > 1 ? "," : "", unbroken(row));
    case commands::Form::header:
      return fmt::print(out_, "{}", in_columns({&row, 1}, headings_));
    case commands::Form::pipe:
      return fmt::print(out_, "{}", tabulated({&row, 1}, false));
    case commands::Form::terminal:
      return to_align_.push_back(std::move(row));
  }
}

void Printer::finish() {
  if (headings_.empty()) return;
  if (rows_ == 0) print_start();
  if (!request_.is_for_data()) return text(tabulated(to_align_, true));
  if (warned_ > most_repeated_warnings)
    warnings_.push_back(fmt::format("and {} more, on standard error",
                                    with_commas(warned_ - most_repeated_warnings)));
  text(fmt::format("],\"warnings\":{}}}\n", unbroken(warnings_)));
}

}  // namespace blendspace::cli
