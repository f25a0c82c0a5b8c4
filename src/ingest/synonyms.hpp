#pragma once

#include <string_view>

#include "ingest/records.hpp"
#include "parallel/comm.hpp"
#include "recipe/reading.hpp"

/// A removal may call a thing by its id where the source called it by its name, or the reverse.
/// These spell both sides alike, so that their records can be compared.
namespace blendspace::ingest {

/// Collective. `own` are the labels of `records`, and `asked` those of a removal. Each becomes the
/// concept that it stands for in the model. A label of the source's own wins over any alias, and an
/// alias of several concepts stands for none. `prefix` is what a bridge puts before the labels.
void spell_as_concepts(parallel::Comm comm, const Records& records, const recipe::Reading& reading,
                       std::string_view prefix, StringTable& own, StringTable& asked);

/// Collective. The same for relations. The last part of an IRI stands for it, if no other has it.
void spell_as_relations(parallel::Comm comm, const recipe::Reading& reading, StringTable& own,
                        StringTable& asked);

}  // namespace blendspace::ingest
