#pragma once

#include <string>
#include <vector>

#include "ingest/collector.hpp"

namespace blendspace::ingest {

/// What the user is told about a source, so that nothing is dropped or ignored in silence.

/// Local. `files` lie in the source's folder, and are not read.
void note_passed_over(const std::string& source, std::vector<std::string> files);

/// Collective. Logs the counts, and warns of what was probably not meant. Options that have found
/// nothing to act on are mentioned only if the files are `the_whole_source`.
void remark_on_reading(parallel::Comm comm, const std::string& source,
                       const recipe::Reading& reading, const model::ReadAccount& account,
                       const Collector& collector, bool the_whole_source);

}  // namespace blendspace::ingest
