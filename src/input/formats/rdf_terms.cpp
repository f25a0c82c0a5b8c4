#include "input/formats/rdf.hpp"

#include <algorithm>
#include <charconv>

#include "core/printable.hpp"
#include "core/strings.hpp"
#include "text/fields.hpp"
#include "text/labels.hpp"

namespace blendspace::input {
namespace {

/// Takes up to `most` digits from the start of `rest`; nothing if there are fewer than `least`.
std::optional<char32_t> take_code(std::string_view& rest, std::size_t least, std::size_t most,
                                  int base) {
  constexpr std::uint32_t last_code = 0x10FFFF;
  std::uint32_t code = 0;
  const auto count = static_cast<std::size_t>(
      std::from_chars(rest.data(), rest.data() + std::min(most, rest.size()), code, base).ptr -
      rest.data());
  if (count < least || code > last_code) return std::nullopt;
  rest.remove_prefix(count);
  return code;
}

/// The character that an escape stands for. `rest` follows its backslash, and is moved past it.
std::optional<char32_t> take_escape(std::string_view& rest) {
  constexpr std::string_view letters = "abfnrtv\\'\"|";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\'\"|";
  const char first = rest.front();
  if (first >= '0' && first <= '7') return take_code(rest, 1, 3, 8);
  std::string_view after = rest.substr(1);
  const std::size_t digits = first == 'x' ? 2 : first == 'u' ? 4 : first == 'U' ? 8 : 0;
  std::optional<char32_t> code;
  if (digits > 0) code = take_code(after, digits, digits, 16);
  if (const std::size_t at = letters.find(first); at != std::string_view::npos) code = meanings[at];
  // JSON writers spell a character past 16 bits as two halves.
  if (code && *code >= 0xD800 && *code < 0xDC00 && after.starts_with("\\u")) {
    after.remove_prefix(2);
    code = 0x10000 + ((*code & 0x3FF) << 10) + (take_code(after, 4, 4, 16).value_or(0) & 0x3FF);
  }
  if (code) rest = after;
  return code;
}

std::string_view without_brackets(std::string_view iri) {
  return iri.starts_with('<') && iri.ends_with('>') ? iri.substr(1, iri.size() - 2) : iri;
}

/// Of a string without its quotes. Python's escapes include those of Turtle.
void undo_escapes(std::string_view rest, std::string& out) {
  out.clear();
  while (!rest.empty()) {
    const char next = rest.front();
    rest.remove_prefix(1);
    const auto code = next == '\\' && !rest.empty() ? take_escape(rest) : std::nullopt;
    code ? out.append(utf8_of(*code)) : out.append(1, next);
    // A spreadsheet doubles the quotes in a string.
    if (next == '"' && rest.starts_with('"')) rest.remove_prefix(1);
  }
}

}  // namespace

Term kgtk_term(std::string_view written, std::string& unescaped) {
  const std::size_t mark = written.starts_with('\'') ? written.rfind("'@") : 0;
  if (mark != 0 && mark != std::string_view::npos) {
    undo_escapes(written.substr(1, mark - 1), unescaped);
    return {trimmed(unescaped), Term::Kind::literal, written.substr(mark + 2)};
  }
  if (written.size() < 2 || !written.starts_with('"') || !written.ends_with('"')) return {written};
  undo_escapes(written.substr(1, written.size() - 2), unescaped);
  return {trimmed(unescaped), Term::Kind::literal};
}

void give_statement(Sink& sink, recipe::Literals literals, const Term& start,
                    std::string_view relation, Term end, double weight) {
  const bool is_literal = end.kind == Term::Kind::literal;
  if (start.text.empty() || relation.empty() || (end.text.empty() && !is_literal))
    return sink.filtered(FilterReason::blank_field);
  if (end.datatype.ends_with("#string") || end.datatype.ends_with("#langString")) end.datatype = {};
  if (is_literal && (literals == recipe::Literals::drop ||
                     (literals == recipe::Literals::text && !end.datatype.empty())))
    return sink.filtered(FilterReason::literal);
  // A label cannot be blank.
  std::string quoted;
  if (is_literal && text::is_utf8(end.text) && text::clean_label(end.text).empty())
    end.text = quoted = '"' + std::string(end.text) + '"';
  const auto is_minted = [](std::string_view iri) { return iri.starts_with(text::minted_space); };
  if (!is_minted(start.text) && !is_minted(relation) && !is_minted(end.text))
    return sink.statement(start, relation, end, weight);
  const std::string start_label = text::unminted(start.text);
  const std::string end_label = is_literal ? std::string(end.text) : text::unminted(end.text);
  end.text = end_label;
  sink.statement({start_label, start.kind}, text::unminted(relation), end, weight);
}

Term rdf_term(std::string_view written, std::string& unescaped) {
  if (written.starts_with("_:")) return {written, Term::Kind::local_node};
  if (const std::size_t last = written.rfind('"'); written.starts_with('"') && last > 0) {
    undo_escapes(written.substr(1, last - 1), unescaped);
    const std::string_view rest = written.substr(last + 1);
    return {unescaped, Term::Kind::literal, rest.starts_with('@') ? rest.substr(1) : "",
            rest.starts_with("^^") ? without_brackets(rest.substr(2)) : ""};
  }
  const std::string_view type = type_of_bare_literal(written);
  if (!type.empty()) return {written, Term::Kind::literal, "", type};
  return {without_brackets(written)};
}

std::string_view type_of_bare_literal(std::string_view written) {
  if (written == "true" || written == "false") return "http://www.w3.org/2001/XMLSchema#boolean";
  if (!parse_number(written)) return "";
  if (written.find_first_of("eE") != std::string_view::npos)
    return "http://www.w3.org/2001/XMLSchema#double";
  return written.find('.') != std::string_view::npos ? "http://www.w3.org/2001/XMLSchema#decimal"
                                                     : "http://www.w3.org/2001/XMLSchema#integer";
}

bool names_variables(const std::vector<std::string>& row) {
  return !row.empty() && std::ranges::all_of(row, [](const std::string& heading) {
    return heading.size() > 1 && heading.front() == '?' &&
           heading.find_first_of(" ?", 1) == std::string::npos;
  });
}

bool holds_rdf_terms(const Head& head, const Table& table) {
  FieldSplitter splitter(table.separator());
  if (splitter.is_csv() || head.frame != nullptr) return false;
  if (names_variables(table.header())) return true;
  // In quotes, the brackets are part of a label.
  splitter.keep_quotes();
  for (const std::string& line : std::span(head.lines).subspan(table.preamble())) {
    if (Head::is_remark(line)) continue;
    const std::vector<std::string> fields = fields_or_none(splitter, line);
    const auto has = [&](std::size_t role, bool may_be_blank_node) {
      const std::size_t j = table.position(role);
      return j < fields.size() && (text::is_bracketed_iri(fields[j]) ||
                                   (may_be_blank_node && fields[j].starts_with("_:")));
    };
    return has(0, true) && has(1, false);
  }
  return false;
}

}  // namespace blendspace::input
