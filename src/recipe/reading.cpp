#include "recipe/reading.hpp"

namespace blendspace::recipe {

const Options<Reading>& reading_options() {
  using R = Reading;
  static const Options<R> options{
      text(&R::format, "format", "FORMAT",
           "overrule the format chosen by name and first lines: triples, cells, table, documents, "
           "jsonl, conceptnet, "
           "ntriples, turtle, wordnet, mtx, lines, files, ldac or uci"),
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
      choice(&R::denials, "denials", "auto|negate|keep|drop",
             "negate reads NotX as X with a negative weight; auto does so for ConceptNet 5"),
      choice(&R::repeats, "repeats", "sum|max",
             "whether repeated assertions add up, or the strongest counts"),
      choice(&R::literals, "literals", "keep|text|drop",
             "the RDF literals that become concepts: all, strings or none"),
      path(&R::row_labels, "row-labels", "FILE", "a Matrix Market file's row labels, one a line"),
      path(&R::column_labels, "column-labels", "FILE", "its column labels"),
      text(&R::stem, "stem", "none|LANGUAGE", "the Snowball stemmer for text"),
      text(&R::stopwords, "stopwords", "auto|none|FILE", "the words left out of text",
           ValueType::path_or_word),
      path(&R::vocabulary, "vocabulary", "FILE", "the terms of a bag-of-words file, one a line"),
  };
  return options;
}

}  // namespace blendspace::recipe
