#pragma once

#include <functional>

#include "blend/axes.hpp"
#include "blendspace/measures.hpp"
#include "model/description.hpp"
#include "parallel/comm.hpp"
#include "pipeline/job_cost.hpp"
#include "recipe/recipe.hpp"
#include "recipe/settings.hpp"

namespace blendspace::pipeline {

/// The size of a build, known or guessed.
struct Shape {
  double records = 0;
  double rows = 0;
  double columns = 0;
  /// Over all blocks, neighbour columns included.
  double cells = 0;
  double label_bytes = 0;
  /// The sum of a corpus's counts.
  double tokens = 0;
};

/// Local. Extrapolates from the first records of the shards. Labels and columns are taken to go on
/// growing by the power law that the sample shows.
Shape sample_shape(const recipe::Recipe& recipe);

/// Local. The peak on the largest of `ranks` ranks, in bytes.
double memory_per_rank(const recipe::Recipe& recipe, const Shape& shape, Index ranks);
double model_bytes(const recipe::Recipe& recipe, const Shape& shape);

/// Local. The fewest ranks that keep within `bytes` each, or 0 if no number does.
Index ranks_to_fit(const std::function<double(Index ranks)>& memory_on, double bytes);

/// Local. Refuses more axes than the limit, which is for those that a matrix of this shape can
/// have.
void require_rank_within_limit(const recipe::Recipe& recipe, const Shape& shape);

/// Collective. Does that, and refuses a solve that cannot fit in the machines' memory, or in
/// --memory-per-rank.
void require_room(parallel::Comm comm, const recipe::Recipe& recipe,
                  const model::Description& description, const blend::BlockList& blocks);

/// Local. What a build would need on at least so many ranks, and a Slurm header that provides it.
BuildEstimate dry_run(const recipe::Recipe& recipe, int launched_ranks);
/// Local. The same for a job on a model. `settings` are those that `learn` is given.
BuildEstimate dry_run(GraphJob job, const std::string& model, const recipe::Settings& settings,
                      int launched_ranks);

}  // namespace blendspace::pipeline
