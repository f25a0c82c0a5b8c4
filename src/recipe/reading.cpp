#include "recipe/reading.hpp"

#include <algorithm>
#include <array>

namespace blendspace::recipe {

const Options<Reading>& reading_options() {
  using R = Reading;
  static const Options<R> options{
      text(&R::format, "format", "FORMAT",
           "overrule the format chosen by name and first lines, as with triples, edges, cells, "
           "table, documents, jsonl, ntriples, turtle or lines; any other word lists them all"),
      list(&R::columns, "columns", "the columns or JSON fields to read"),
      list(&R::languages, "language", "keep only these languages"),
      list(&R::relations, "relations", "keep only these relations"),
      list(&R::exclude_relations, "exclude-relations", "leave out these relations"),
      choice(&R::labels, "labels", "keep|fold", "fold makes spellings of one concept meet"),
      choice(&R::senses, "senses", "merge|spread|bridge|keep", "what becomes of word senses"),
      flag(&R::words, "words", "link each concept of several words to those words"),
      integer(&R::max_bad_lines, "max-bad-lines", 0, "skip and list up to this many bad lines"),
      path(&R::relation_map, "relation-map", "FILE", "rename, invert or weight relations"),
      text(&R::names, "names", "PREDICATE|FILE", "give opaque ids such as Q144 their words",
           ValueType::path_or_word),
      with_shards(
          text(&R::descriptions, "descriptions", "FILE|PREDICATE",
               "text about concepts: rows of label and text, or the RDF predicates that give it",
               ValueType::path_or_word)),
      path(&R::attributes, "attributes", "FILE",
           "numbers about concepts: rows of label, attribute, and a number or date"),
      path(&R::same, "same", "FILE",
           "pairs of labels that name one concept, as `duplicates` prints them, with marks or "
           "without"),
      choice(&R::denials, "denials", "auto|negate|keep|drop",
             "negate reads NotX as X with a negative weight; auto does so for ConceptNet 5"),
      choice(&R::repeats, "repeats", "sum|max",
             "whether repeated assertions add up, or the strongest counts"),
      choice(&R::literals, "literals", "typed|keep|text|drop",
             "the RDF literals that become concepts: all but numbers and dates, which are "
             "attributes; all; strings; or none"),
      path(&R::row_labels, "row-labels", "FILE", "a Matrix Market file's row labels, one a line"),
      path(&R::column_labels, "column-labels", "FILE", "its column labels"),
      text(&R::stem, "stem", "none|LANGUAGE", "the Snowball stemmer for text"),
      text(&R::stopwords, "stopwords", "auto|none|FILE", "the words left out of text",
           ValueType::path_or_word),
      path(&R::vocabulary, "vocabulary", "FILE",
           "the terms of a bag of words or a Matrix Market file, one a line"),
      unset_by_default(choice(&R::separator, "separator", "auto|tab|comma|semicolon|bar|space",
                              "what stands between fields")),
      unset_by_default(choice(&R::first_row, "first-row", "auto|header|data",
                              "whether a delimited file has a header")),
      unset_by_default(choice(&R::first_column, "first-column", "auto|names|data",
                              "whether a table's first column names its rows")),
      unset_by_default(flag(&R::transpose, "transpose",
                            "the matrix or table has documents or features as its rows")),
      unset_by_default(
          choice(&R::blank_nodes, "blank-nodes", "file|source",
                 "source lets the shards of one RDF document share their blank nodes")),
      unset_by_default(
          choice(&R::ids, "ids", "auto|number|file",
                 "whether unnamed rows and documents are called NUMBER or FILE:NUMBER")),
      unset_by_default(
          flag(&R::keep_text, "keep-text",
               "store the documents' titles and text, compressed, so that results can show them")),
  };
  return options;
}

const Options<Reading>& file_options() {
  static const Options<Reading> options = [] {
    constexpr std::array names{"format",        "columns",    "max-bad-lines", "row-labels",
                               "column-labels", "vocabulary", "separator",     "first-row",
                               "first-column",  "transpose"};
    Options<Reading> chosen = reading_options();
    std::erase_if(chosen, [&](const OptionInfo& option) {
      return std::ranges::count(names, option.name) == 0;
    });
    return chosen;
  }();
  return options;
}

Change Change::of_details(const std::string& path, std::string_view format, const Reading& source) {
  return {.files = {.paths = {path},
                    .format = std::string(format),
                    .max_bad_lines = source.max_bad_lines}};
}

Reading Change::reading(Reading source) const {
  source.paths = files.paths;
  source.skipped.clear();
  source.format = files.format;
  source.columns = files.columns;
  source.max_bad_lines = files.max_bad_lines;
  source.row_labels = files.row_labels;
  source.column_labels = files.column_labels;
  source.vocabulary = files.vocabulary;
  source.separator = files.separator;
  source.first_row = files.first_row;
  source.first_column = files.first_column;
  source.transpose = files.transpose;
  return source;
}

}  // namespace blendspace::recipe
