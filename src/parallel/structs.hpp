#pragma once

#include <span>
#include <string>
#include <vector>

#include "parallel/arrays.hpp"
#include "parallel/partition.hpp"

/// For rows that are structs of one kind of number. Collective, but where it says otherwise.
namespace blendspace::parallel {

/// With `is_replicated`, every rank has all rows, and the first one writes them.
template <class Number, class Rows>
void write_structs(ArraySink& sink, const std::string& path, const Rows& rows,
                   bool is_replicated = false) {
  constexpr std::size_t width = sizeof(typename Rows::value_type) / sizeof(Number);
  const std::size_t count = is_replicated && !sink.comm().is_root() ? 0 : rows.size();
  sink.write(path, std::span(reinterpret_cast<const Number*>(rows.data()), count * width), width);
}

/// Local. `count` of the rows that `write_structs` wrote, from `first`.
template <class Number, class Row>
Buffer<Row> read_structs(const ArraySource& source, const std::string& path, Index first,
                         Index count) {
  Buffer<Row> rows(count);
  source.read_into(path, element_of<Number>(), first, count, rows.data());
  return rows;
}

/// This rank's even share of all of them.
template <class Number, class Row>
std::vector<Row> read_share(Comm comm, const ArraySource& source, const std::string& path) {
  std::vector<Row> rows;
  comm.agree([&] {
    const Partition share = Partition::even(comm, source.rows(path));
    const Buffer<Row> read = read_structs<Number, Row>(source, path, share.begin(), share.size());
    rows.assign(read.begin(), read.end());
  });
  return rows;
}

/// The numbers must be doubles.
template <class Sums>
void add_over_ranks(Comm comm, std::vector<Sums>& rows) {
  comm.reduce_in_place(std::span(reinterpret_cast<double*>(rows.data()),
                                 rows.size() * sizeof(Sums) / sizeof(double)));
}

}  // namespace blendspace::parallel
