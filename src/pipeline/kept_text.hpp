#pragma once

#include "model/file.hpp"
#include "parallel/arrays.hpp"

/// A source's documents as they were written, laid out as model/packed_text.hpp says.
namespace blendspace::pipeline {

/// Collective. `originals` pairs ids with documents, on any ranks and in any order.
void save_kept_text(parallel::ArraySink& sink, std::size_t source, const StringPairs& originals);

/// Collective. An even share of them; none if the source kept none.
StringPairs load_kept_text(parallel::Comm comm, const model::File& stored, std::size_t source);

}  // namespace blendspace::pipeline
