#pragma once

#include "recipe/option.hpp"

namespace blendspace::recipe {

enum class Labels { keep, fold };
enum class Senses { merge, spread, bridge, keep };
/// What becomes of a relation such as `NotCapableOf`. `automatic` negates those of ConceptNet 5.
enum class Denials { automatic, negate, keep, drop };
enum class Repeats { sum, max };
/// Which RDF literals become concepts: all, those that are strings, or none.
enum class Literals { keep, text, drop };

/// How one source's files become records.
struct Reading {
  /// Files, folders of shards or globs.
  std::vector<std::string> paths;
  std::string format = "auto";
  std::vector<std::string> columns;
  std::vector<std::string> languages;
  std::vector<std::string> relations;
  std::vector<std::string> exclude_relations;
  Labels labels = Labels::keep;
  Senses senses = Senses::merge;
  Denials denials = Denials::automatic;
  Repeats repeats = Repeats::sum;
  Literals literals = Literals::keep;
  bool words = false;
  Index max_bad_lines = 0;
  std::string relation_map;
  std::string names;
  std::string row_labels;
  std::string column_labels;
  std::string stem = "english";
  std::string stopwords = "auto";
  std::string vocabulary;

  /// The language whose folded labels carry no mark.
  std::string home_language() const { return languages.size() == 1 ? languages.front() : "en"; }
};

const Options<Reading>& reading_options();

}  // namespace blendspace::recipe
