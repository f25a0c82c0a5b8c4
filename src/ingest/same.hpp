#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "ingest/records.hpp"
#include "parallel/comm.hpp"
#include "recipe/recipe.hpp"

/// The option --same. Its pairs are kept with a source's given records, and are applied to the
/// labels as the model shows them. So a later list can take a pair back, and what a later update
/// says of either label goes to the one concept.
namespace blendspace::ingest {

using Prefixes = std::map<std::string, std::string, std::less<>>;

/// What a link's label may stand for, the likeliest first: itself, the IRI in its brackets or
/// behind its prefix, and itself in quotes, since a label's own quotes may not have been doubled.
std::array<std::string, 2> readings_of(std::string_view written, const Prefixes& prefixes);
/// Collective. Those that a file of SSSOM declares.
Prefixes prefixes_of(parallel::Comm comm, const model::ReadAccount& account);

/// Collective. Adds a file's pairs to `records.same`, and returns how many are marked.
Index add_pairs(parallel::Comm comm, const recipe::Reading& reading, Records& records);

/// What some pairs make of some labels.
struct Merges {
  /// What the pairs' labels are looked up in.
  struct Vocabulary {
    const StringTable& labels;
    const StringPairs& aliases;
    const recipe::Reading& reading;
    /// That of a bridged source.
    std::string prefix = {};
  };
  /// Collective. A pair with a label that is not found is left out, unless `keeps_unknown`.
  Merges(parallel::Comm comm, const StringPairs& same, const Vocabulary& known, bool keeps_unknown);

  /// Collective.
  void apply(parallel::Comm comm, StringTable& labels) const;

  /// Each label that goes, with the one that stays: of those that are one, the first that no pair
  /// has on its right.
  StringPairs renamed;
  /// The pairs that are marked as two things, the lesser label first.
  StringPairs distinct;
  /// For each of this rank's pairs.
  std::vector<bool> is_found;
};

/// Collective. Merges the concepts and relations of all sources, once they have their names.
void merge_the_same(parallel::Comm comm, const recipe::Recipe& recipe,
                    std::vector<Records>& sources);

}  // namespace blendspace::ingest
