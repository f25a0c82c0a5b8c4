#pragma once

#include <span>
#include <string>
#include <vector>

#include "parallel/arrays.hpp"

/// For rows that are structs of one kind of number. Both are collective.
namespace blendspace::parallel {

/// With `is_replicated`, every rank has all rows, and the first one writes them.
template <class Number, class Rows>
void write_structs(ArraySink& sink, const std::string& path, const Rows& rows,
                   bool is_replicated = false) {
  constexpr std::size_t width = sizeof(typename Rows::value_type) / sizeof(Number);
  const std::size_t count = is_replicated && !sink.comm().is_root() ? 0 : rows.size();
  sink.write(path, std::span(reinterpret_cast<const Number*>(rows.data()), count * width), width);
}

/// The numbers must be doubles.
template <class Sums>
void add_over_ranks(Comm comm, std::vector<Sums>& rows) {
  comm.reduce_in_place(std::span(reinterpret_cast<double*>(rows.data()),
                                 rows.size() * sizeof(Sums) / sizeof(double)));
}

}  // namespace blendspace::parallel
