#pragma once

#include <span>
#include <string>
#include <vector>

#include "query/session.hpp"

namespace blendspace::evaluate {

/// A row of a file of triples, as it is written there.
struct WrittenTriple {
  std::string start;
  std::string relation;
  std::string end;
  double value;
};

/// @throws InputError if the file has none.
std::vector<WrittenTriple> read_triples(const std::string& path);

/// Assertions that somebody has marked true or false, or rated.
struct JudgedFile {
  /// The rows that have a mark, with the mark as their value.
  std::vector<WrittenTriple> marked;
  Index unmarked = 0;

  /// For each marked row, from 0 for the lowest mark to 1 for the highest. So 1 and 0 stay as they
  /// are, and any scale of ratings may be used.
  std::vector<double> truths() const;
};

/// A table, or JSON lines, of start, relation, end and a mark. It may be a list that Blendspace
/// printed, with a column of marks added: the list's own scores are never taken for marks.
/// @throws InputError if the marks cannot be found, all say true, or one is far off their
/// scale.
JudgedFile read_judged(const std::string& path);

struct FoundTriple {
  query::Item start;
  int relation;
  query::Item end;
  double value;

  /// Of one that is whole.
  Triple numbers() const {
    return {static_cast<Concept>(start), static_cast<Relation>(relation),
            static_cast<Concept>(end)};
  }
  bool is_whole() const {
    return start != query::no_item && relation >= 0 && end != query::no_item;
  }
};

/// With `no_item` or -1 for what the model lacks.
std::vector<FoundTriple> look_up(const query::Session& session,
                                 std::span<const WrittenTriple> written);

/// Whether a source asserts or denies it.
bool is_held(const query::Session& session, const FoundTriple& triple);

}  // namespace blendspace::evaluate
