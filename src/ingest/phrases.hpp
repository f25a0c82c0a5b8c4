#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ingest/records.hpp"
#include "parallel/comm.hpp"

namespace blendspace::ingest {

/// What is known of a phrase. As `text`, it is the value for the phrase's stems between spaces.
struct PhraseCounts {
  static PhraseCounts parse(std::string_view text);
  std::string text() const;

  Index occurrences = 0;
  /// The commonest.
  std::string spelling;
  /// The documents that have it, without those that copy it as part of a passage.
  Index documents = 0;
  /// The documents that have all its words, in whatever order.
  Index holders = 0;
};

/// Collective. The runs of two or three words that come together far more often than chance would
/// have it, and in several documents, such as "interest rate". Each is on one rank. The result
/// does not depend on the rank count.
///
/// A bag shows no phrase. The corpora's `phrases` stand in for them, as an earlier model found
/// them, and stay as long as enough documents surely have them.
StringPairs find_phrases(parallel::Comm comm, const std::vector<Records*>& corpora);

}  // namespace blendspace::ingest
