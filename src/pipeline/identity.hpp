#pragma once

#include <string>

#include "model/description.hpp"
#include "parallel/comm.hpp"
#include "recipe/recipe.hpp"
#include "store/checkpoint_folder.hpp"
#include "store/writer.hpp"

namespace blendspace::pipeline {

/// Collective. All that shapes a model, a line each: the options but for the tolerance and the
/// iteration limit, and the size and hash of every file that is read. Where the files lie, and the
/// order of the shards, are no part of it.
std::string identity(parallel::Comm comm, const recipe::Recipe& resolved,
                     std::span<const model::SourceSummary> sources);

/// Local. Words for how two identities differ.
std::string first_difference(const std::string& before, const std::string& now);

/// Collective. The same for what shapes the learning from a model.
std::string learning_identity(parallel::Comm comm, const recipe::Recipe& recipe);

/// Collective. Writes a model's root attributes, with a hash of `origin` as its id.
void write_identity(store::Writer& model, const std::string& method, const std::string& origin);

/// Collective. The same for reading the sources, but for their shards.
std::string reading_identity(parallel::Comm comm, const recipe::Recipe& recipe);

/// Collective. Binds a checkpoint folder to a job on a finished model, which `options` describes,
/// with a line for each.
/// @throws InputError if the folder holds another job's state.
void claim_for(store::CheckpointFolder& folder, const model::File& model,
               const std::string& options);

}  // namespace blendspace::pipeline
