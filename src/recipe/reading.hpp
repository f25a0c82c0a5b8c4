#pragma once

#include <string>
#include <vector>

#include "recipe/option.hpp"

namespace blendspace::recipe {

enum class Labels { keep, fold };
enum class Senses { merge, spread, bridge, keep };
/// What becomes of a relation such as `NotCapableOf`. `automatic` negates those of ConceptNet 5.
enum class Denials { automatic, negate, keep, drop };
enum class Repeats { sum, max };
/// Which RDF literals become concepts: all but numbers and dates, which are attributes; all; those
/// that are strings; or none.
enum class Literals { typed, keep, text, drop };

enum class Separator { automatic, tab, comma, semicolon, bar, space };
enum class FirstRow { automatic, header, data };
enum class FirstColumn { automatic, names, data };
/// Within what one blank node's label means one node.
enum class BlankNodes { file, source };
/// What stands for a row or document that has no name: its number, or `FILE:NUMBER`. `automatic`
/// takes the second where there are several files.
enum class Ids { automatic, number, file };

/// A concept's descriptions and attributes are its *details*. Their files have these formats.
inline constexpr std::string_view descriptions_format = "descriptions";
inline constexpr std::string_view attributes_format = "attributes";
/// Those of --same and of --verdicts, which speak of concepts as the model shows them.
inline constexpr std::string_view same_format = "same";
inline constexpr std::string_view verdicts_format = "verdicts";

/// How one source's files become records.
struct Reading {
  /// Files, folders of shards or globs.
  std::vector<std::string> paths;
  /// Files among those that are not to be read.
  std::vector<std::string> skipped;
  std::string format = "auto";
  std::vector<std::string> columns;
  std::vector<std::string> languages;
  std::vector<std::string> relations;
  std::vector<std::string> exclude_relations;
  Labels labels = Labels::keep;
  Senses senses = Senses::merge;
  Denials denials = Denials::automatic;
  Repeats repeats = Repeats::sum;
  Literals literals = Literals::typed;
  bool words = false;
  Index max_bad_lines = 0;
  std::string relation_map;
  std::string names;
  /// A path, or predicates between commas.
  std::string descriptions;
  std::string attributes;
  std::string same;
  std::string row_labels;
  std::string column_labels;
  std::string stem = "english";
  std::string stopwords = "auto";
  std::string vocabulary;
  Separator separator = Separator::automatic;
  FirstRow first_row = FirstRow::automatic;
  FirstColumn first_column = FirstColumn::automatic;
  bool transpose = false;
  BlankNodes blank_nodes = BlankNodes::file;
  Ids ids = Ids::automatic;
  bool keep_text = false;

  /// Whether its files tell about concepts, and assert nothing.
  bool has_details_alone() const {
    return format == descriptions_format || format == attributes_format;
  }
  /// The language whose folded labels carry no mark.
  std::string home_language() const { return languages.size() == 1 ? languages.front() : "en"; }
};

const Options<Reading>& reading_options();

/// Those that describe particular files, and so may differ from one update to the next.
const Options<Reading>& file_options();

/// One step of a source's history, as `update` took it.
struct Change {
  /// For a file of details, in one of their two formats.
  static Change of_details(const std::string& path, std::string_view format, const Reading& source);

  bool removes = false;
  /// Its paths and `file_options` count.
  Reading files;

  /// The source's rules, for these files.
  Reading reading(Reading source) const;
};

}  // namespace blendspace::recipe
