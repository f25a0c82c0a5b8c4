#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/random.hpp"
#include "curation/duplicates/entries.hpp"
#include "model/mapped.hpp"
#include "store/scratch.hpp"

namespace blendspace::curation {

/// How two names are related. Those of siblings, such as `north sea` and `red sea`, are unlike.
enum class Kinship : std::uint8_t { unlike, respelt, contained };
inline constexpr std::size_t kinship_count = 3;

/// The folded words of a label, or of an IRI's last part. An id such as `Q42` has none.
struct EntryName {
  EntryName() = default;
  explicit EntryName(std::string_view label);

  bool exists() const { return !words.empty(); }
  std::string letters() const;
  /// A name that a second entry for the same thing might have. `stranger` is any other's.
  EntryName varied(Kinship kinship, const EntryName& stranger, Random& random) const;

  std::vector<std::string> words;
};

/// Names are respelt if they have the same words in any order, or nearly the same letters and just
/// the same digits. One is contained in another that has all its words.
Kinship kinship_of(const EntryName& one, const EntryName& other);

/// Whether the words that only one of them has are a negation, or a word with and without a prefix,
/// as `typical` and `atypical` are.
bool are_opposed(const EntryName& one, const EntryName& other);

/// Finds entries by their names, in a temporary file.
class NameIndex {
 public:
  /// Collective.
  NameIndex(parallel::Comm comm, const Entries& entries);

  /// Those whose names may be kin to this one. Where very many are so in one way, none of those.
  std::vector<EntryId> near(const EntryName& name) const;
  /// How many longer names have these words.
  Index count_containing(std::span<const std::string> words) const;

 private:
  struct Keyed {
    std::uint64_t key;
    std::uint64_t entry;
  };
  std::span<const Keyed> with(std::uint64_t key) const;

  std::optional<store::Scratch> file_;
  model::Mapped<Keyed, std::uint64_t> keys_;
};

}  // namespace blendspace::curation
