#pragma once

#include <vector>

#include "ingest/records.hpp"
#include "parallel/comm.hpp"

namespace blendspace::ingest {

/// Collective. The runs of two or three words that come together far more often than chance would
/// have it, such as "interest rate". Each is on one rank, as its stems between spaces, paired with
/// its count, a tab and its commonest spelling. The result does not depend on the rank count.
StringPairs find_phrases(parallel::Comm comm, const std::vector<Records*>& corpora);

}  // namespace blendspace::ingest
