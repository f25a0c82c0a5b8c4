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
