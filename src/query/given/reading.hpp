#pragma once

#include <map>
#include <string>
#include <vector>

#include "blendspace/questions.hpp"
#include "predict/extended.hpp"
#include "query/lexicon.hpp"

namespace blendspace::query {

struct OpenModel;

/// What the files of --given and --given-text say, in the model's numbers.
struct GivenRows {
  /// Ascending. The first has the number after the model's last row.
  std::vector<std::string> new_labels;
  predict::Additions additions;
  /// Those of the additions that the files state, ascending.
  std::vector<Triple> stated;
  /// The terms of the given descriptions alone.
  std::map<Concept, std::vector<text::ConceptTerm>> described;
};

/// The rows are held by each process that asks.
inline constexpr std::size_t most_given_rows = 2'000'000;

/// @throws InputError if a file cannot be read, or the model has no use for it.
GivenRows read_given(const OpenModel& opened, const GivenFiles& files, Warnings& warnings);

/// A label as the model would have it, if a source brought it.
std::string spelt_as_built(const model::StoredModel& model, std::string_view written);

}  // namespace blendspace::query
