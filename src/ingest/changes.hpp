#pragma once

#include <string_view>

#include "core/error.hpp"
#include "ingest/records.hpp"
#include "parallel/comm.hpp"
#include "recipe/reading.hpp"
#include "recipe/recipe.hpp"

/// The steps of an update. A build of a recipe that records them takes the same steps, and so ends
/// with the same records.
namespace blendspace::ingest {

struct Removed {
  /// Distinct records of the removal that the source had, and that it did not have.
  Index found = 0;
  Index missing = 0;
};

/// Whether an assertion must also agree in being asserted or denied, to be removed.
enum class Matching { any_weight, with_sign };

/// Collective. Takes what `removal` holds out of `records`, both as they were given. An assertion
/// or a cell goes whatever its weight, and a document goes whole. A row or document that has only a
/// number in its file is recognised by what it holds, since that number means nothing here.
/// An assertion of a `symmetric` relation takes its mirror with it. Labels, and the `prefix` that a
/// bridge gives them, are taken as `spell_as_concepts` says.
/// @throws InputError if an id would be left without the name that a build would give it.
Removed remove(parallel::Comm comm, Records& records, Records removal,
               const recipe::Reading& reading, std::string_view prefix,
               std::span<const std::string> symmetric, Matching matching = Matching::any_weight);

/// Local. Notes that these files have taken so many records out of a source.
void count_removal(const std::string& source, std::span<const model::Shard> files, Index found,
                   model::ReadAccount& account);

/// Collective. Adds the change's files to `records`, which are as they were given.
/// Returns how many records they hold.
Index add_files(parallel::Comm comm, const recipe::Source& source, const recipe::Change& change,
                Records& records);

/// Files that one source's rules cannot read, though those of another may.
class Unreadable : public InputError {
 public:
  using InputError::InputError;
};

/// Collective. Takes what the change's files hold out of `records`.
/// @throws Unreadable before anything has changed.
Removed remove_files(parallel::Comm comm, const recipe::Source& source,
                     const recipe::Change& change, std::span<const std::string> symmetric,
                     Records& records);

/// Collective. The largest id of a row or document that is a plain number, or 0.
Index last_number(parallel::Comm comm, const Records& records, bool transposed);

// A removal may call a thing by its id where the source called it by its name, or the reverse.
// These spell both sides alike, so that their records can be compared.

/// Collective. `own` are the labels of `records`, and `asked` those of a removal. Each becomes the
/// concept that it stands for in the model. A label of the source's own wins over any alias, and an
/// alias of several concepts stands for none. `prefix` is what a bridge puts before the labels.
void spell_as_concepts(parallel::Comm comm, const Records& records, const recipe::Reading& reading,
                       std::string_view prefix, StringTable& own, StringTable& asked);

/// Collective. The same for relations. The last part of an IRI stands for it, if no other has it.
void spell_as_relations(parallel::Comm comm, const Records& records, const recipe::Reading& reading,
                        StringTable& own, StringTable& asked);

// An *orphan* is a label whose last record has been removed. Its names and aliases go with it.
// That waits until all changes are made, since a record may go and come back with another weight.
// Until then, `Records::orphans` has each label of a removed record, with an empty value.

/// Collective. `records` are as they were given, without unused labels. Of an id that loses its
/// names, `records.orphans` keeps a hash, so that a later update can warn if it comes back bare.
void forget_orphans(parallel::Comm comm, const recipe::Source& source, Records& records);

}  // namespace blendspace::ingest
