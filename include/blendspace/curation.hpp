#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "blendspace/blendspace.hpp"

namespace blendspace {

/// With a folder, a job saves its progress there `every` so many seconds, and on USR1 or TERM saves
/// it and throws. The same job then resumes from there, on any number of ranks.
struct Checkpointing {
  std::string folder = {};
  double every = 600;
};

/// The flags of `complete`. Without `top`, it lists 1,000 unless `per_concept` or `min_confidence`
/// is given.
struct CompleteJob {
  std::optional<std::int64_t> top = {};
  std::vector<std::string> relations = {};
  std::optional<std::int64_t> per_concept = {};
  bool unlinked = false;
  std::optional<double> min_confidence = {};
  Checkpointing checkpoint = {};
  bool explain = false;
  /// One end of each row meets it.
  AnswerFilter filter = {};
};

struct MissingAssertion {
  std::string start;
  std::string relation;
  std::string end;
  double score = 0;
  double confidence = 0;
  /// With `explain`, here and below.
  std::vector<Reason> evidence = {};
};

struct AuditJob {
  std::int64_t top = 100;
  Checkpointing checkpoint = {};
  bool explain = false;
};

struct DoubtfulAssertion {
  std::string start;
  std::string relation;
  std::string end;
  /// The logarithm of the odds that it is a real assertion and not a made-up one; -99 if it is
  /// denied.
  double score = 0;
  /// Those that assert it, and those that deny it.
  std::vector<std::string> sources = {};
  std::vector<std::string> denied_by = {};
  std::vector<Reason> evidence = {};
};

/// The flags of `align`, for the sources `left` and `right`.
struct AlignJob {
  std::string left;
  std::string right;
  bool spelling = false;
  std::optional<std::int64_t> top = {};
  std::optional<double> min_confidence = {};
  Checkpointing checkpoint = {};
  bool explain = false;
};

/// Its labels have no `SOURCE:`.
struct Correspondence {
  std::string left;
  std::string right;
  double confidence = 0;
  std::vector<Reason> evidence = {};
};

/// The flags of `duplicates`. Without `top`, it lists 1,000 unless `min_confidence` is given.
struct DuplicatesJob {
  /// Or "relations".
  std::string of = "concepts";
  std::optional<std::int64_t> top = {};
  std::optional<double> min_confidence = {};
  Checkpointing checkpoint = {};
  bool explain = false;
  /// Both concepts of a pair meet it.
  AnswerFilter filter = {};
};

/// `left` is the one of which more is known.
struct DuplicatePair {
  std::string left;
  std::string right;
  double confidence = 0;
  /// From 1. Pairs that are probably all one thing have the same number.
  std::int64_t cluster = 0;
  std::vector<Reason> evidence = {};
};

}  // namespace blendspace
