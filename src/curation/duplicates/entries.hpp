#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "query/session.hpp"

namespace blendspace::curation {

/// A concept or a relation, as something that may be there twice.
using EntryId = std::uint32_t;

/// One assertion, as seen from an entry. For a concept, `group` is the slot that leads to `end`.
/// For a relation, it is the start.
struct Trait {
  auto operator<=>(const Trait&) const = default;  // NOLINT(modernize-use-nullptr)
  std::uint32_t group;
  Concept end;
};

/// The concepts of a model, or its relations, so that one method can compare either. A span that a
/// member gives may lie in its `room`.
class Entries {
 public:
  static std::unique_ptr<Entries> concepts_of(const query::Session& session);
  static std::unique_ptr<Entries> relations_of(const query::Session& session);
  virtual ~Entries() = default;

  virtual EntryId count() const = 0;
  virtual std::string label(EntryId entry) const = 0;
  /// Without `SOURCE:`.
  virtual std::string name(EntryId entry) const = 0;
  /// Whether it has assertions, and the session's filter allows it.
  virtual bool is_compared(EntryId entry) const = 0;
  /// Whether nothing rules out that they are one: not their sources, a link between opposites, or a
  /// mark in --same.
  virtual bool may_be_one(EntryId one, EntryId other) const = 0;
  /// The assertions between the two, of relations that seldom join a thing to itself.
  virtual Index links(EntryId one, EntryId other) const = 0;

  /// The number of its traits; and about that, at no cost.
  virtual Index degree(EntryId entry) const = 0;
  virtual Index rough_degree(EntryId entry) const = 0;
  virtual double all_traits() const = 0;
  /// An even sample of about `most`, ascending.
  virtual std::vector<Trait> traits(EntryId entry, Index most) const = 0;
  virtual Triple assertion(EntryId entry, Trait trait) const = 0;
  /// Ascending.
  virtual std::span<const Concept> ends(EntryId entry, std::uint32_t group) const = 0;
  virtual std::span<const std::uint32_t> groups(EntryId entry, Concept end,
                                                std::vector<std::uint32_t>& room) const = 0;
  virtual std::span<const EntryId> holders(Trait trait, std::vector<EntryId>& room) const = 0;
  /// The entries that have a trait with this end, perhaps with repeats; and about how many.
  virtual std::span<const EntryId> holders(Concept end, std::vector<EntryId>& room) const = 0;
  virtual Index holder_count(Concept end) const = 0;
};

}  // namespace blendspace::curation
