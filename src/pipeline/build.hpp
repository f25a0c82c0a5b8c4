#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/arrays.hpp"
#include "parallel/comm.hpp"
#include "pipeline/prepared.hpp"
#include "pipeline/procrustes.hpp"
#include "store/writer.hpp"

namespace blendspace::pipeline {

/// Collective. Carries out a recipe and writes `recipe.output`; an existing file of that name stays
/// as it is unless the new one is whole. Errors are thrown on every rank.
void build(parallel::Comm comm, const recipe::Recipe& recipe);

/// Collective. Refuses an output that cannot be written, or that is a file which the `inputs` stand
/// for. Text may also go to a stream, such as /dev/stdout.
void check_output(parallel::Comm comm, const std::string& output,
                  const std::vector<std::string>& inputs, bool is_text = false);

struct Finishing {
  parallel::Checkpoints& checkpoints;
  /// A model to store the alignment to, or null.
  const Earlier* earlier = nullptr;
  /// Whether the solve starts from it.
  bool warm = false;
  bool changed_little = false;
  /// If set, it stands in for the solve, and places the blend on the earlier model's axes.
  std::function<methods::Factorization(const methods::Job&)> place = {};
  /// A model that is only to be measured: nothing is logged or diagnosed, and the blend is kept.
  bool is_trial = false;
  /// Where to write, if the model is not yet the recipe's output.
  std::string temporary_path = {};
  /// If it is set, that output takes the columns' factor, which is most of a model and need not be
  /// written twice.
  store::Writer* output = nullptr;
};

/// Collective. Factors what is prepared, and writes the model. May use up the blend. For a model
/// under a temporary name, it returns this rank's stretch of the graph, to be learned from.
std::optional<graph::Arrays> finish(Prepared& prepared, Phases& phases, const Finishing& finishing);
/// Collective. The same for a model that is only to be measured.
void finish_trial(Prepared& prepared);

}  // namespace blendspace::pipeline
