#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "parallel/arrays.hpp"
#include "parallel/partition.hpp"

namespace blendspace::indexing {

/// Local. Fills in the vector of an owned item, which starts as zeros. Items come in order, and one
/// whose vector stays zero is left out.
using VectorOf = std::function<void(Index item, std::span<float> vector)>;

/// Collective. Writes what an ann::InvertedFile reads. The first rank finds the parts in a small
/// sample, and each rank then clusters some parts into cells by itself. The result does not depend
/// on the rank count.
///
/// Cost: one exchange of a byte for each number, and about √items / 8 products for each item.
void write_inverted_file(parallel::ArraySink& sink, const std::string& group,
                         const parallel::Partition& owners, std::size_t width, std::uint64_t seed,
                         const VectorOf& vector_of);

}  // namespace blendspace::indexing
