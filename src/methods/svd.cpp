#include "methods/svd.hpp"

namespace blendspace::methods {

factor::SvdRequest svd_request(const recipe::Recipe& recipe) {
  return {.rank = recipe.rank,
          .tolerance = recipe.tolerance,
          .solver = recipe.solver,
          .seed = static_cast<std::uint64_t>(recipe.seed),
          .max_iterations = recipe.iterations,
          .petsc_options = recipe.petsc};
}

factor::SvdRequest svd_request(const Job& job) {
  factor::SvdRequest request = svd_request(job.recipe);
  request.start = job.start;
  request.checkpoints = &job.checkpoints;
  return request;
}

void write_svd(const Job& job, const factor::Svd& svd) {
  job.description.solver = svd.solver;
  job.description.iterations = svd.iterations;
  job.description.notes.insert(job.description.notes.end(), svd.notes.begin(), svd.notes.end());
  job.model.write_once("/singular_values", svd.values);
  job.model.write_once("/residuals", svd.residuals);
  const auto write = [&](const char* path, const factor::SingularVectors& vectors) {
    job.model.stream(path, vectors.element, vectors.owners.size(), std::ssize(svd.values),
                     vectors.produce);
  };
  write("/rows/factors", svd.left);
  if (job.recipe.store == recipe::Store::all) write("/columns/factors", svd.right);
}

factor::RowVectors left_vectors(parallel::Comm comm, const factor::Svd& svd) {
  const parallel::Partition& owners = svd.left.owners;
  const std::size_t width = svd.values.size();
  Buffer<float> values(owners.size() * width);
  if (owners.size() > 0 && svd.left.element == Element::float32) {
    svd.left.produce(0, owners.size(), values.data());
  } else if (owners.size() > 0) {
    Buffer<double> precise(values.size());
    svd.left.produce(0, owners.size(), precise.data());
    std::ranges::copy(precise, values.begin());
  }
  const auto even = parallel::Partition::even(comm, owners.total());
  if (owners != even) values = repartition(comm, values.data(), owners, even, width);
  return {static_cast<Index>(width), std::move(values)};
}

Factors run_svd(const Job& job) {
  const parallel::Comm comm = job.blend.comm;
  const bool is_blend = job.recipe.sources.size() > 1;
  linalg::ColumnMatrix matrix = job.weighted_matrix();
  if (!is_blend) job.release_blend();
  const factor::Svd svd = factor::solve_svd(std::move(matrix), svd_request(job));
  write_svd(job, svd);
  return {svd.values, is_blend || job.wants_rows ? left_vectors(comm, svd) : factor::RowVectors(),
          is_blend};
}

}  // namespace blendspace::methods
