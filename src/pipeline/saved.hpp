#pragma once

#include <string>

#include "pipeline/prepared.hpp"
#include "store/reader.hpp"

/// A Prepared as a model or a checkpoint holds it.
namespace blendspace::pipeline {

/// Collective. The labels, blocks, aliases and recipe.
void save_prepared(parallel::ArraySink& sink, const Prepared& prepared);

/// Collective. What a checkpoint needs besides, to be resumed.
void save_for_resume(parallel::ArraySink& sink, const Prepared& prepared);

/// Collective. Gives back what `save_for_resume` saved, on any number of ranks.
/// @throws InputError if the recipe or its inputs are not those of the checkpoint.
Prepared resume(parallel::Comm comm, recipe::Recipe recipe, const store::Reader& saved,
                const std::string& saved_identity, Phases& phases);

}  // namespace blendspace::pipeline
