#include "text/labels.hpp"

#include <fmt/core.h>
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unicode/ustring.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cstdint>

#include "core/printable.hpp"
#include "core/strings.hpp"

namespace blendspace::text {
namespace {

bool is_ascii(std::string_view text) {
  unsigned char all = 0;
  for (const char c : text) all |= static_cast<unsigned char>(c);
  return all < 0x80;
}

icu::UnicodeString unicode(std::string_view text) {
  return icu::UnicodeString::fromUTF8({text.data(), static_cast<std::int32_t>(text.size())});
}

std::string normalized(const icu::Normalizer2* (*form)(UErrorCode&), std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::UnicodeString result = form(status)->normalize(unicode(text), status);
  const auto is_blank = [&](std::int32_t i) {
    return u_isUWhiteSpace(result[i]) != 0 || result[i] == 0xFEFF || result[i] == 0x200B;
  };
  std::int32_t begin = 0;
  std::int32_t end = result.length();
  while (begin < end && is_blank(begin)) ++begin;
  while (begin < end && is_blank(end - 1)) --end;
  std::string bytes;
  return result.tempSubStringBetween(begin, end).toUTF8String(bytes);
}

std::string escaped(std::string_view text) {
  std::string out;
  for (const char c : text) {
    if (static_cast<unsigned char>(c) >= 0x20 && c != 0x7F) {
      out += c;
    } else {
      out += c == '\t'   ? "\\t"
             : c == '\n' ? "\\n"
             : c == '\r' ? "\\r"
                         : fmt::format("\\x{:02x}", static_cast<int>(c));
    }
  }
  return out;
}

bool is_iri(std::string_view label) {
  return label.starts_with("http://") || label.starts_with("https://");
}

std::string_view last_part(std::string_view iri) {
  const std::string_view body = iri.substr(0, iri.find_last_not_of("/#") + 1);
  return body.substr(body.find_last_of("/#") + 1);
}

std::string percent_decoded(std::string_view text) {
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = text.data() + i + 1;
    const bool coded = text[i] == '%' && i + 2 < text.size() &&
                       std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    out += coded ? static_cast<char>(byte) : text[i];
    i += coded ? 2 : 0;
  }
  return is_utf8(out) ? out : std::string(text);
}

}  // namespace

bool is_utf8(std::string_view bytes) {
  if (is_ascii(bytes)) return true;
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, bytes.data(), static_cast<std::int32_t>(bytes.size()),
                &status);
  return status != U_INVALID_CHAR_FOUND;
}

bool is_plain_label(std::string_view label) {
  return !label.empty() && label.front() != ' ' && label.back() != ' ' &&
         std::ranges::all_of(label,
                             [](unsigned char c) { return c >= 0x20 && c < 0x7F && c != '\\'; });
}

std::string clean_label(std::string_view label) {
  // The controls beyond ASCII are stored as they are, and are printed as \uNNNN.
  std::string restored;
  if (label.find("\\u") != std::string_view::npos)
    label = restored = with_wide_controls_restored(label);
  return escaped(is_ascii(label) ? trimmed(label)
                                 : normalized(icu::Normalizer2::getNFCInstance, label));
}

std::string on_one_line(std::string_view text) {
  std::string line;
  for (const char c : text) {
    if (c != ' ' && (c < '\t' || c > '\r')) {
      line += c;
    } else if (!line.empty() && line.back() != ' ') {
      line += ' ';
    }
  }
  if (line.ends_with(' ')) line.pop_back();
  return line;
}

std::string fold_case(std::string_view text) {
  return is_ascii(text) ? lower_ascii(text)
                        : normalized(icu::Normalizer2::getNFKCCasefoldInstance, text);
}

std::string without_accents(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  const icu::UnicodeString parts = unicode(normalized(icu::Normalizer2::getNFDInstance, text));
  icu::UnicodeString letters;
  for (std::int32_t i = 0; i < parts.length(); ++i) {
    if (u_charType(parts[i]) != U_NON_SPACING_MARK) letters += parts[i];
  }
  std::string bytes;
  return letters.toUTF8String(bytes);
}

ConceptUri::ConceptUri(std::string_view label) {
  constexpr std::size_t prefix = 3;
  const std::size_t slash =
      label.starts_with("/c/") ? label.find('/', prefix) : std::string_view::npos;
  if (slash == std::string_view::npos || slash + 1 == label.size()) return;
  language = label.substr(prefix, slash - prefix);
  word = label.substr(slash + 1, label.find('/', slash + 1) - slash - 1);
  sense = label.substr(slash + 1 + word.size());
}

Iri::Iri(std::string_view label) {
  if (!is_iri(label)) return;
  const std::string_view rest = label.substr(label.find("//") + 2);
  const std::string_view host = rest.substr(0, rest.find('/'));
  const std::string_view path = rest.substr(host.size());
  name = last_part(label);
  for (const auto& [site, folder] :
       {std::pair<std::string_view, std::string_view>("dbpedia.org", "/resource/"),
        {"wikipedia.org", "/wiki/"},
        {"wiktionary.org", "/wiki/"},
        {"yago-knowledge.org", "/resource/"}}) {
    if (!host.ends_with(site) || !path.starts_with(folder) || path.size() == folder.size())
      continue;
    is_title = true;
    name = path.substr(folder.size());
    // A subdomain of two or three letters is a language.
    const std::size_t dot = host.find('.');
    language = host != site && dot <= 3 && !host.starts_with("www.") ? host.substr(0, dot) : "en";
  }
  if (name.data() > rest.data()) space = {rest.data(), name.data()};
}

bool Iri::is_opaque() const {
  if (is_title) return false;
  constexpr std::array placeholders{"me", "i", "it", "this", "self", "id", "index.html", "about"};
  return std::ranges::count(placeholders, name) > 0 ||
         std::ranges::none_of(
             name, [](unsigned char c) { return std::isalpha(c) != 0 || c >= 0x80 || c == '%'; });
}

std::string fold_label(std::string_view label, std::string_view home) {
  const ConceptUri uri(trimmed(label));
  std::string spelt = fold_case(!uri.language.empty() ? std::string(uri.word)
                                : is_iri(label)       ? percent_decoded(Iri(label).name)
                                                      : std::string(label));
  std::ranges::replace(spelt, '_', ' ');
  std::string folded;
  for (const std::string_view word : words_of(spelt))
    folded.append(folded.empty() ? "" : " ").append(word);
  if (folded.empty()) return clean_label(label);
  if (!uri.language.empty() && uri.language != home) folded.append("@").append(uri.language);
  return escaped(folded);
}

/// Whether `fold_label` would surely leave the label as it is. Cheap.
static bool is_folded(std::string_view label) {
  const auto is_changed = [](char c) { return c == '_' || (c >= 'A' && c <= 'Z'); };
  return is_plain_label(label) && std::ranges::none_of(label, is_changed) &&
         label.find("  ") == std::string_view::npos && !label.starts_with("/c/") && !is_iri(label);
}

std::string_view short_relation(std::string_view relation) {
  if (relation.starts_with("/r/") && relation.size() > 3) return relation.substr(3);
  return is_iri(relation) ? last_part(relation) : relation;
}

std::optional<std::string> other_spelling(std::string_view label, bool has_source) {
  const std::string_view source = label.substr(0, has_source ? label.find(':') + 1 : 0);
  const std::string_view word = label.substr(source.size());
  if (is_folded(word)) return std::nullopt;
  const std::string folded = fold_label(word);
  return folded == word ? std::nullopt : std::optional(std::string(source) + folded);
}

std::string excerpt(std::string_view bytes) {
  constexpr std::size_t longest = 60;
  std::string valid;
  unicode(bytes.substr(0, longest)).toUTF8String(valid);
  return escaped(valid) + (bytes.size() > longest ? "..." : "");
}

}  // namespace blendspace::text
