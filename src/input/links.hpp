#pragma once

#include <map>
#include <string>
#include <string_view>

#include "input/format.hpp"

/// Bridge files. `formats::links` reads each row as an assertion whose relation is one of these
/// kinds, and whose weight is negative for a non-match. What a row without a mark means depends on
/// all the other rows, which one share of a file does not see.
namespace blendspace::input {

namespace link_kind {
inline constexpr std::string_view marked = "marked";
/// Its mark's field is empty.
inline constexpr std::string_view blank = "blank";
/// It has just two fields, in a file without a header.
inline constexpr std::string_view bare = "bare";
/// Another column than that of the marks says no.
inline constexpr std::string_view negated = "negated";
/// From a statement such as owl:sameAs, whose ends may stand either way round.
inline constexpr std::string_view stated = "stated";
/// Its line starts with `# `, as a comment does, and as a label may.
inline constexpr std::string_view commented = "commented";
}  // namespace link_kind

/// The `curie_map` in the comments that head an SSSOM file: each prefix with its IRI.
std::map<std::string, std::string, std::less<>> curie_map(const Head& head);

}  // namespace blendspace::input
