#include "pipeline/job_cost.hpp"

#include <algorithm>
#include <cmath>

#include "learning/factors/schedule.hpp"
#include "learning/held_out.hpp"

namespace blendspace::pipeline {
namespace {

/// The libraries and MPI's buffers.
constexpr double program_bytes = 80e6;
/// A question's work grows with the edges around it, until its bounds are met.
double seconds_per_question(const GraphShape& shape) {
  constexpr double least = 1e-4;
  constexpr double per_assertion_of_concept = 4e-5;
  constexpr double most = 1.5e-3;
  return std::min(
      most, least + per_assertion_of_concept * shape.assertions / std::max(1.0, shape.concepts));
}

/// A copy of the graph and its rules, as they are laid out and as they are written.
constexpr double bytes_per_copied_assertion = 150;
constexpr double disk_per_assertion = 100;
constexpr double seconds_per_copied_assertion = 1e-6;
constexpr double seconds_for_paths = 25;

/// The pages of the graph, the rules and the vectors. The system may drop them, but a job without
/// room for them would wait for the disk.
double mapped_bytes(const GraphShape& shape) {
  constexpr double per_assertion = 200;
  constexpr double per_concept = 1000;
  return per_assertion * shape.assertions + per_concept * shape.concepts;
}

JobCost cost_of_learning(const recipe::Recipe& recipe, const GraphShape& shape) {
  const auto width =
      static_cast<double>(learning::vector_width(recipe.learning, std::llround(shape.concepts)));
  const auto passes =
      static_cast<double>(recipe.learning.passes.value_or(learning::passes_for(shape.assertions)) +
                          learning::closing_passes_for(shape.assertions));
  // A number of a vector costs as much as this many negatives do, beside those that it has.
  constexpr double fixed_negatives = 250;
  constexpr double seconds_per_scored_number = 7e-11;
  const double training =
      passes * shape.assertions * width * seconds_per_scored_number *
      (static_cast<double>(learning::negatives_for(shape.assertions)) + fixed_negatives);
  // For the second blend, both layouts of the graph, the rules and the indexes.
  constexpr double seconds_per_assertion = 25e-6;
  constexpr double other_questions = 8000;
  constexpr double seconds_per_example = 6e-4;
  const double examples = 2 * learning::usually_held_out(shape.assertions);
  constexpr double bytes_per_example = 11'000;
  // The state, the partitions in play, and an index's codes.
  constexpr double bytes_per_number = 10;
  return {.seconds = training + seconds_for_paths + seconds_per_assertion * shape.assertions +
                     examples * seconds_per_example +
                     3 * (examples + other_questions) * seconds_per_question(shape),
          .bytes_each = program_bytes,
          .bytes_divided = mapped_bytes(shape) + bytes_per_copied_assertion * shape.assertions +
                           bytes_per_example * examples + bytes_per_number * width * shape.concepts,
          .disk = 3 * disk_per_assertion * shape.assertions +
                  bytes_per_number * width * shape.concepts};
}

}  // namespace

JobCost cost_of(GraphJob job, const recipe::Recipe& recipe, const GraphShape& shape) {
  if (job == GraphJob::learn) return cost_of_learning(recipe, shape);
  if (job == GraphJob::complete) {
    // A concept is also asked about what its analogues have.
    constexpr double questions_per_run = 2;
    return {.seconds = questions_per_run * shape.runs * seconds_per_question(shape),
            .bytes_each = program_bytes,
            .bytes_divided = mapped_bytes(shape)};
  }
  if (job == GraphJob::audit) {
    constexpr double seconds_per_assertion = 1e-5;
    constexpr double examples = 30'000;
    return {.seconds = seconds_for_paths +
                       (seconds_per_assertion + seconds_per_copied_assertion) * shape.assertions +
                       (shape.runs / 2 + examples) * seconds_per_question(shape) / 2,
            .bytes_each = program_bytes,
            .bytes_divided = mapped_bytes(shape) + bytes_per_copied_assertion * shape.assertions,
            .disk = disk_per_assertion * shape.assertions};
  }
  if (job == GraphJob::duplicates) {
    constexpr double planted_and_sampled = 40'000;
    constexpr double seconds_to_fit = 5;
    // For the index of names.
    constexpr double bytes_per_concept = 500;
    return {
        .seconds = seconds_to_fit +
                   (shape.concepts + planted_and_sampled) * seconds_per_question(shape) / 2,
        .bytes_each = 2 * program_bytes,
        .bytes_divided = disk_per_assertion * shape.assertions + bytes_per_concept * shape.concepts,
        .disk = bytes_per_concept * shape.concepts};
  }
  // For some thirty rounds, and a second factoring.
  constexpr double seconds_per_assertion = 1.3e-4;
  constexpr double bytes_per_concept = 6000;
  const auto vectors = 4 * static_cast<double>(recipe.rank) * shape.concepts;
  return {.seconds = seconds_per_assertion * shape.assertions,
          .bytes_each = program_bytes,
          .bytes_divided =
              bytes_per_concept * shape.concepts + bytes_per_copied_assertion * shape.assertions,
          .disk = 2 * (vectors + disk_per_assertion * shape.assertions)};
}

}  // namespace blendspace::pipeline
