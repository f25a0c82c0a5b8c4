#include "input/fields.hpp"

#include <csv.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/strings.hpp"
#include "text/fields.hpp"

namespace blendspace::input {
namespace {

/// Whether the field is in quotes, with every quote inside them doubled.
bool is_quoted(std::string_view field) {
  if (field.size() < 2 || field.front() != '"' || field.back() != '"') return false;
  for (std::size_t i = 1; i + 1 < field.size(); ++i) {
    if (field[i] == '"' && (++i + 1 == field.size() || field[i] != '"')) return false;
  }
  return true;
}

}  // namespace

void FieldSplitter::split_quoted(std::string_view line) {
  // The fields point into this, so it must not grow.
  unquoted_.clear();
  unquoted_.reserve(line.size());
  if (!is_csv()) {
    for (std::string_view& field : fields_) {
      if (!is_quoted(field)) continue;
      const std::size_t begin = unquoted_.size();
      for (std::size_t i = 1; i + 1 < field.size(); i += field[i] == '"' ? 2 : 1)
        unquoted_ += field[i];
      field = trimmed(std::string_view(unquoted_).substr(begin));
    }
    return;
  }
  const auto add_field = [](void* bytes, std::size_t length, void* data) {
    auto& self = *static_cast<FieldSplitter*>(data);
    const std::size_t begin = self.unquoted_.size();
    if (length > 0) self.unquoted_.append(static_cast<const char*>(bytes), length);
    self.fields_.push_back(trimmed(std::string_view(self.unquoted_).substr(begin)));
  };
  // A quote inside a field that does not start with one is just a character, as in 5" disk.
  const bool has_quoted_field =
      std::ranges::any_of(fields_, [](std::string_view field) { return field.starts_with('"'); });
  if (!has_quoted_field) return;
  fields_.clear();
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  csv_set_delim(&parser, separator_);
  csv_set_blk_size(&parser, line.size() + 2);
  const bool sound =
      csv_parse(&parser, line.data(), line.size(), add_field, nullptr, this) == line.size() &&
      csv_fini(&parser, add_field, nullptr, this) == 0;
  csv_free(&parser);
  if (!sound)
    throw BadLine(
        "a quote is not closed, or stands inside a field without being doubled; correct the "
        "quoting");
}

const std::vector<std::string_view>& FieldSplitter::split(std::string_view line) {
  fields_.clear();
  bool has_quote = false;
  if (separator_ == ' ') {
    fields_ = words_of(line);
  } else {
    has_quote = line.find('"') != std::string_view::npos;
    for (std::size_t begin = 0, end = 0; begin <= line.size(); begin = end + 1) {
      end = std::min(line.size(), line.find(separator_, begin));
      fields_.push_back(trimmed(line.substr(begin, end - begin)));
    }
  }
  if (has_quote && !keeps_quotes_) split_quoted(line);
  if (!keeps_quotes_) {
    for (std::string_view& field : fields_) field = text::without_formula_guard(field);
  }
  while (!fields_.empty() && fields_.back().empty()) fields_.pop_back();
  return fields_;
}

char guess_separator(const Head& head, std::size_t least_fields) {
  if (head.separator != 0) return head.separator;
  // A line that starts with # is a comment, unless all do, as in a table of hashtags.
  const bool has_plain_lines = !head.first_content().empty();
  char best = 0;
  double best_score = 0;
  for (const char separator : {'\t', ';', '|', ','}) {
    FieldSplitter splitter(separator);
    std::map<std::size_t, int> widths;
    int lines = 0;
    for (const std::string& line : head.lines) {
      if (lower_ascii(trimmed(line)) == std::string("sep=") + separator) return separator;
      if (trimmed(line).empty() || (line.starts_with('#') && has_plain_lines)) continue;
      ++lines;
      try {
        const bool enough =
            static_cast<std::size_t>(std::ranges::count(line, separator)) + 1 >= least_fields;
        if (const std::size_t width = splitter.split(line).size();
            enough && (width > 1 || least_fields < 3))
          ++widths[width];
      } catch (const BadLine&) {
        continue;  // The head may cut through a quoted field.
      }
    }
    int fitting = 0;
    int commonest = 0;
    for (const auto& [width, count] : widths) {
      fitting += count;
      commonest = std::max(commonest, count);
    }
    // Labels and texts hold commas, but hardly ever tabs.
    if (separator == '\t' && fitting >= std::min(2, lines - 1) && fitting > 0 &&
        3 * fitting >= lines)
      return separator;
    const double score = fitting + 0.5 * commonest;
    if (score > best_score) std::tie(best, best_score) = std::pair(separator, score);
  }
  return best;
}

char separator_or_space(const Head& head) {
  const char separator = guess_separator(head, 2);
  return separator != 0 ? separator : ' ';
}

std::string separator_name(char separator) {
  constexpr std::array names{"tabs", "commas", "semicolons", "bars", "spaces"};
  return names.at(std::string_view("\t,;| ").find(separator));
}

std::string describe_lines(const Head& head, char separator, Index header_line) {
  if (head.frame != nullptr) return "";
  return fmt::format(
      "between {}, {}; ", separator_name(separator),
      header_line == 0 ? "no header" : fmt::format("header on line {}", header_line));
}

}  // namespace blendspace::input
