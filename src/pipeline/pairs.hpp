#pragma once

#include <string>

#include "model/schema.hpp"
#include "parallel/arrays.hpp"

namespace blendspace::pipeline {

/// Other spellings of labels, on any ranks and in any order.
using Aliases = StringPairs;

/// Which pairs of one key stay.
enum class Repeats { first_of_key, all_distinct };

/// Collective. Sorted by key and then by value, across the ranks.
StringPairs sorted_pairs(parallel::Comm comm, const StringPairs& pairs, Repeats kept);

/// Collective. Writes them sorted by key. Of a key's several labels, the first by bytes stays.
void save_aliases(parallel::ArraySink& sink, const Aliases& aliases,
                  const std::string& group = model::schema::aliases);

/// Collective. The same, with every distinct pair.
void save_pairs(parallel::ArraySink& sink, const StringPairs& pairs, const std::string& group);

/// Collective. An even share of those that are stored, if any are.
Aliases load_aliases(parallel::Comm comm, const parallel::ArraySource& source,
                     const std::string& group = model::schema::aliases);

}  // namespace blendspace::pipeline
