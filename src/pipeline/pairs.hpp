#pragma once

#include <string>

#include "model/schema.hpp"
#include "parallel/arrays.hpp"

/// Tables of pairs of strings, such as aliases and links. In memory they lie on any ranks and in
/// any order, and in a file they are sorted. Every function is collective.
namespace blendspace::pipeline {

/// Which pairs of one key stay. The first is the one whose value comes first by bytes.
enum class KeptPairs { first_of_key, all_distinct };

/// Sorted by key and then by value, across the ranks.
StringPairs sorted_pairs(parallel::Comm comm, const StringPairs& pairs, KeptPairs kept);

void save_pairs(parallel::ArraySink& sink, const StringPairs& pairs, const std::string& group,
                KeptPairs kept = KeptPairs::all_distinct);

/// An even share of those that are stored, if any are.
StringPairs load_pairs(parallel::Comm comm, const parallel::ArraySource& source,
                       const std::string& group);

}  // namespace blendspace::pipeline
