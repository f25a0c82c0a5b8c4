#include "input/format.hpp"

#include <algorithm>

#include "core/strings.hpp"
#include "input/foreign.hpp"
#include "text/labels.hpp"

namespace blendspace::input {

namespace {

const std::vector<const Format*>& all_formats() {
  using namespace formats;
  // The more particular a format's marks, the earlier it stands.
  static const std::vector all{
      &wordnet,   &matrix_market, &rdf_xml,  &sparql_json, &json_lines, &conceptnet, &obo,
      &gaf,       &turtle,        &ntriples, &uci,         &lda_c,      &openke,     &graph_export,
      &documents, &cells,         &table,    &edges,       &triples,    &files,      &lines};
  return all;
}

}  // namespace

const Format& format_named(std::string_view name) {
  if (name == formats::links.name()) return formats::links;
  return **std::ranges::find(all_formats(), name, &Format::name);
}

const Format& format_of(const Opening& opening) {
  const Frame* frame = opening.head.frame;
  std::string wanted = lower_ascii(opening.reading.format);
  if (wanted == "auto" && frame != nullptr) wanted = frame->format;
  if (wanted == formats::links.name()) return formats::links;
  if (wanted == "auto") refuse_foreign_format(opening.head);
  if (wanted == "tsv" || wanted == "csv") {
    // Delimited text need not hold triples.
    for (const Format* format : {&formats::graph_export, &formats::documents, &formats::edges}) {
      if (format->recognises(opening)) return *format;
    }
  }
  std::vector<std::string> names;
  for (const Format* format : all_formats()) {
    if (frame != nullptr && !format->takes_frames()) continue;
    const bool chosen = wanted == "auto"
                            ? format->recognises != nullptr && format->recognises(opening)
                            : std::ranges::count(words_of(format->names), wanted) > 0;
    if (chosen) return *format;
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
