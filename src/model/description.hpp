#pragma once

#include <cmath>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/index.hpp"

/// How a model was made. Stored as JSON in /description.
namespace blendspace::model {

/// What a source's records are.
enum class Content { assertions, cells, documents };

struct Shard {
  std::string path;
  Index bytes = 0;
  /// Of the file's bytes, in hexadecimal; the same whatever the rank count.
  std::string hash;
  std::string format;
  /// What stands for it in ids and blank nodes: its file name, unless another shard has that too.
  std::string name;
  bool operator==(const Shard&) const = default;
};

struct ReadAccount {
  std::vector<Shard> shards;
  Index lines = 0;
  Index used = 0;
  Index filtered = 0;
  Index refused = 0;
  /// The files of what `update` took out.
  std::vector<Shard> removals;
  /// Whether rows or documents are known by their numbers.
  bool numbered = false;
  /// Of the --relation-map that the records were read under.
  std::string relation_map_hash;
};

/// How a source's text was turned into terms, so that a query can be too.
struct Analysis {
  /// A Snowball language or "none"; empty for a source that is not text.
  std::string stem;
  std::vector<std::string> stopwords;
  /// Whether C++ and C# are words of their own. Otherwise both are C.
  bool keeps_signs = false;
};

struct SourceSummary {
  /// What its labels start with in the model.
  std::string prefix() const { return apart ? name + ":" : ""; }

  std::string name;
  Content content = Content::assertions;
  ReadAccount account;
  Analysis analysis;
  /// What its cells were multiplied by: the balance times the user's weight.
  double weight = 1;
  /// Whether its labels are kept apart, as `name:label`.
  bool apart = false;
  /// Whether its concepts are columns and its features rows.
  bool transposed = false;
  /// Its concepts, terms or row labels, and how many of them each source has too.
  Index labels = 0;
  std::vector<Index> shared_labels;
  /// How its descriptions were read, if it has any.
  Analysis description_analysis;
};

/// The position of the source that keeps this label apart, or -1.
int source_keeping(std::string_view label, std::span<const SourceSummary> sources);

enum class BlockRole { source, neighbours, bridge, descriptions };

/// What is done to a raw value before it is scaled.
enum class Transform { identity, log1p };

inline double transformed(Transform transform, double raw) {
  return transform == Transform::log1p ? std::copysign(std::log1p(std::abs(raw)), raw) : raw;
}

/// One term of the blend. Its cell (i, j) adds weight * row_scale[i] * column_scale[j] *
/// transform(raw) to the matrix.
struct BlockSummary {
  /// The name of its source, or `A:B` for a bridge.
  std::string name;
  BlockRole role = BlockRole::source;
  Transform transform = Transform::identity;
  double weight = 1;
  Index cells = 0;
};

struct Phase {
  std::string name;
  /// On the slowest rank.
  double seconds = 0;
  /// The largest and the mean over the ranks.
  Index peak_memory = 0;
  Index mean_peak_memory = 0;
  Index bytes_sent = 0;
  Index most_bytes_sent = 0;
  Index bytes_between_nodes = 0;
  Index reductions = 0;
};

struct Description {
  /// 0 if it has none of this name.
  double figure(const std::string& name) const {
    return figures.contains(name) ? figures.at(name) : 0;
  }

  Index rows = 0;
  Index columns = 0;
  Index nonzeros = 0;
  int ranks = 1;
  std::string solver;
  Index iterations = 0;
  /// The iteration that a checkpoint was resumed at; 0 if there was none.
  Index resumed_at = 0;
  /// How many updates the recipe records.
  Index updates = 0;
  /// Whether the recipe may lack some of what updates have removed.
  bool lacks_history = false;
  std::vector<SourceSummary> sources;
  std::vector<BlockSummary> blocks;
  /// Among them read, assemble, balance, factor and write.
  std::vector<Phase> phases;
  /// Single figures of a method or a diagnostic, which `info` shows under their names.
  std::map<std::string, double> figures;
  std::vector<std::string> notes;
};

std::string to_json(const Description& description);
/// @throws InputError if the text is not a description.
Description description_from_json(std::string_view json);

}  // namespace blendspace::model
