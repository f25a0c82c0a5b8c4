#include <cmath>

#include "svd/block/differences.hpp"
#include "svd/block/gram.hpp"
#include "svd/block/solver.hpp"

namespace blendspace::svd {
namespace {

/// The values and `next_value`, and zeroed room for the vectors.
Spectrum leading(const linalg::DenseVector& eigenvalues, Index rank, std::size_t rows) {
  Spectrum spectrum{.iterations = 1};
  for (const double value : eigenvalues) spectrum.values.push_back(std::sqrt(std::max(0.0, value)));
  if (eigenvalues.size() > rank) spectrum.next_value = spectrum.values[rank];
  spectrum.values.resize(std::min(rank, eigenvalues.size()));
  spectrum.values.resize(simd::padded(spectrum.values.size()), -1);
  spectrum.vectors =
      Panels<double>(spectrum.values.size() / lanes, Buffer<double>(rows * lanes, 0.0));
  return spectrum;
}

}  // namespace

Spectrum solve_whole(const std::shared_ptr<const Twins>& classes, Index rank) {
  const Twins& twins = *classes;
  const TallMatrix& matrix = twins.matrix;
  Gram<double> gram(classes);
  const parallel::Partition& owners = twins.classes;
  // A natural panel has the members' entry, and G is symmetric in unit vectors over the classes.
  const auto unit = [&](Index i) { return 1 / std::sqrt(twins.members(i)); };
  const Index size = owners.total();
  Dense whole = Dense::Zero(size, size);
  for (Index first = 0; first < size; first += lanes) {
    const Index end = std::min(size, first + lanes);
    Buffer<double> units(gram.rows() * lanes, 0.0);
    for (Index j = first; j < end; ++j) {
      if (owners.owns(j))
        units[(j - owners.begin()) * lanes + j - first] = unit(j - owners.begin());
    }
    const Buffer<double> image = gram.natural(gram.times(gram.placed(units)));
    for (Index j = first; j < end; ++j) {
      for (Index i = 0; i < owners.size(); ++i)
        whole(owners.begin() + i, j) = image[i * lanes + j - first] / unit(i);
    }
  }
  linalg::sum_in_place(matrix.comm, whole);
  const linalg::Eigenpairs pairs = linalg::symmetric_eigenpairs(matrix.comm, std::move(whole));
  Spectrum spectrum = leading(pairs.values, rank, gram.rows());
  spectrum.twins = classes;
  auto& panels = std::get<Panels<double>>(spectrum.vectors);
  for (Index j = 0; j < std::min(rank, size); ++j) {
    for (Index i = 0; i < owners.size(); ++i)
      panels[j / lanes][i * lanes + j % lanes] = pairs.vectors(owners.begin() + i, j) * unit(i);
  }
  TwinDifferences(twins, gram.take_differences(), rank).add_to(spectrum);
  return spectrum;
}

Spectrum solve_in_span(const linalg::TallMatrix& matrix, const Panels<float>& vectors, Index rank) {
  Gram<double> gram(matrix);
  Panels<double> placed;
  for (const Buffer<float>& panel : vectors) placed.push_back(gram.placed(panel));
  const auto span = linalg::list_of<double>(placed);
  const Index width = std::ssize(span) * lanes;
  Dense overlaps(width, width);
  Dense projected(width, width);
  for (Index p = 0; p < std::ssize(span); ++p) {
    overlaps.middleCols(p * lanes, lanes) = linalg::inner_products(matrix.comm, span, placed[p]);
    projected.middleCols(p * lanes, lanes) =
        linalg::inner_products(matrix.comm, span, gram.times(placed[p]));
  }
  const auto [lengths, directions] = linalg::symmetric_eigenpairs(matrix.comm, overlaps);
  // Directions that stand out less than this are the vectors' float32 rounding.
  const Index independent = std::max<Index>(1, (lengths.array() > 1e-11 * lengths[0]).count());
  const Dense to_basis = directions.leftCols(independent) *
                         lengths.head(independent).cwiseSqrt().cwiseInverse().asDiagonal();
  const auto [values, mixing] =
      linalg::symmetric_eigenpairs(matrix.comm, to_basis.transpose() * projected * to_basis);
  const Index found = std::min(rank, (values.array() > 1e-12 * values[0]).count());
  Spectrum spectrum = leading(values, found, 0);
  auto& natural = std::get<Panels<double>>(spectrum.vectors);
  linalg::combine<double>(span, to_basis * mixing.leftCols(found),
                          std::span(placed).first(natural.size()));
  for (std::size_t p = 0; p < natural.size(); ++p) {
    natural[p] = gram.natural(placed[p]);
    release(placed[p]);
  }
  return spectrum;
}

}  // namespace blendspace::svd
