#include "recipe/reading.hpp"

namespace blendspace::recipe {

const Options<Reading>& reading_options() {
  using R = Reading;
  static const Options<R> options{
      text(&R::format, "format", "FORMAT", "overrule the format chosen by name and first lines"),
      list(&R::columns, "columns", "the columns or JSON fields to read"),
      list(&R::languages, "language", "keep only these languages"),
      list(&R::relations, "relations", "keep only these relations"),
      list(&R::exclude_relations, "exclude-relations", "leave out these relations"),
      choice(&R::labels, "labels", "keep|fold", "fold makes spellings of one concept meet"),
      choice(&R::senses, "senses", "merge|spread|bridge|keep", "what becomes of word senses"),
      integer(&R::max_bad_lines, "max-bad-lines", 0, "skip and list up to this many bad lines"),
      path(&R::relation_map, "relation-map", "FILE", "rename, invert or weight relations"),
      text(&R::names, "names", "PREDICATE|FILE", "give opaque ids such as Q144 their words"),
  };
  return options;
}

}  // namespace blendspace::recipe
