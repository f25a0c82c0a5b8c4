#include "input/format.hpp"

#include <algorithm>

#include "core/strings.hpp"
#include "text/labels.hpp"

namespace blendspace::input {

namespace {

const std::vector<const Format*>& all_formats() {
  using namespace formats;
  // The more particular a format's marks, the earlier it stands.
  static const std::vector all{&wordnet,  &matrix_market, &json_lines, &conceptnet, &turtle,
                               &ntriples, &uci,           &lda_c,      &openke,     &documents,
                               &cells,    &table,         &triples,    &files,      &lines};
  return all;
}

}  // namespace

const Format& format_named(std::string_view name) {
  if (name == formats::links.name()) return formats::links;
  return **std::ranges::find(all_formats(), name, &Format::name);
}

const Format& format_of(const Opening& opening) {
  using formats::documents;
  const std::string wanted = lower_ascii(opening.reading.format);
  if (wanted == formats::links.name()) return formats::links;
  std::vector<std::string> names;
  for (const Format* format : all_formats()) {
    const bool chosen = wanted == "auto"
                            ? format->recognises != nullptr && format->recognises(opening)
                            : std::ranges::count(words_of(format->names), wanted) > 0;
    // Delimited text may hold documents as well.
    if (chosen)
      return (wanted == "tsv" || wanted == "csv") && documents.recognises(opening) ? documents
                                                                                   : *format;
    names.push_back(format->name());
  }
  if (wanted != "auto")
    fail<UsageError>("--format takes one of {}, not '{}'", join(names, ", "),
                     opening.reading.format);
  fail(
      "{}:1: cannot tell the format of a file that starts with '{}'; triples need three fields "
      "between tabs or commas. Name it with --format, one of {}",
      opening.head.path, text::excerpt(opening.head.first_content()), join(names, ", "));
}

}  // namespace blendspace::input
