#pragma once

#include "blend/axes.hpp"
#include "parallel/arrays.hpp"
#include "recipe/recipe.hpp"
#include "svd/svd.hpp"

/// The factorisers. Each is one function from a Job to its datasets, and a line in
/// recipe/methods.def.
namespace blendspace::methods {

/// A true cell that the factors have not seen: `row` fills the feature that names the row `named`.
/// It lies on the rank that has the columns of `named`.
struct HeldOutCell {
  Index row;
  Index named;
  model::Slot slot;
};

/// A weighted blend whose labels and blocks are already in the model file.
struct Job {
  /// With every default resolved.
  const recipe::Recipe& recipe;
  blend::Blend& blend;
  blend::Axes& axes;
  /// Takes /singular_values, /rows/factors, /columns/factors and whatever else the method has.
  parallel::ArraySink& model;
  parallel::Checkpoints& checkpoints;
  /// The method fills in `solver` and `iterations`, and may add `figures` and `notes`.
  model::Description& description;
  /// An earlier model's row factors on this blend's rows, or null.
  const svd::RowVectors* start = nullptr;
  /// Whether the caller needs `Factorization::rows`.
  bool wants_rows = false;
  /// Whether so few cells have changed since `start` that Brand's update may be exact.
  bool changed_little = false;
  /// Whether the caller will factor the blend again.
  bool keeps_blend = false;
  /// This rank's share of the cells of --validation.
  std::vector<HeldOutCell> validation;

  /// Collective. The weighted matrix; also sets `description.nonzeros`.
  linalg::ColumnMatrix weighted_matrix() const;
  /// Local. Frees the blend and the axes, for a method that has no more use for them, unless the
  /// caller has.
  void release_blend() const;
};

struct Factorization {
  std::vector<double> values;
  /// /rows/factors under an even split, if the job wants them.
  svd::RowVectors rows;
  /// Whether `rows` is the U of a blend that is still there, so that `block_shares` applies.
  bool has_shares = false;
  /// Of factors that were placed in an old space, and not solved for.
  std::vector<double> residuals;
};

struct MethodEntry {
  /// Collective.
  Factorization (*run)(const Job&);
  /// Whether its input is raw counts: then nothing is normalised or balanced unless asked.
  bool takes_counts = false;
};

const MethodEntry& method_for(recipe::Method id);

}  // namespace blendspace::methods
