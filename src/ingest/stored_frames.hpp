#pragma once

#include "input/frame.hpp"
#include "parallel/arrays.hpp"
#include "recipe/recipe.hpp"

/// `update` and `learn` read a model's bridges, names, judged assertions and the like again. Where
/// these were frames there is no file to read, so the model keeps their rows.
namespace blendspace::ingest {

inline constexpr std::string_view frames_group = "/frames/";

/// Collective. Those that the recipe names. A source's own rows are not among them.
void save_frames(parallel::ArraySink& model, const recipe::Recipe& recipe);

/// Collective. The readers find them for as long as the result lives.
std::vector<std::shared_ptr<const input::Frame>> load_frames(parallel::Comm comm,
                                                             const parallel::ArraySource& model,
                                                             const recipe::Recipe& recipe);

}  // namespace blendspace::ingest
