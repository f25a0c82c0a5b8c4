#pragma once

#include <string_view>

#include "core/log.hpp"
#include "query/session.hpp"

namespace blendspace::evaluate {

/// What a user must hear to read a figure rightly. Each warns if `count` is not 0, and returns it.

/// `fate` says why, and what became of them, as in "pairs have an unknown word, and are left out".
inline double remark(query::Session& session, double count, double all, std::string_view fate) {
  if (count > 0)
    session.warnings.push_back(fmt::format("{} of {} {}", with_commas(std::llround(count)),
                                           with_commas(std::llround(all)), fate));
  return count;
}

inline double remark_on_overlap(query::Session& session, double count, double all,
                                std::string_view things) {
  return remark(session, count, all,
                fmt::format("{} overlap with what the model was built from, which flatters the "
                            "result; measure on data that it has not seen",
                            things));
}

}  // namespace blendspace::evaluate
