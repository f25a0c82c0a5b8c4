#pragma once

#include <mpi.h>

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "core/index.hpp"

namespace blendspace::parallel {

template <class T>
MPI_Datatype datatype() {
  if constexpr (std::is_same_v<T, double>) return MPI_DOUBLE;
  if constexpr (std::is_same_v<T, float>) return MPI_FLOAT;
  static_assert(std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8));
  if constexpr (sizeof(T) == 8) return std::is_signed_v<T> ? MPI_INT64_T : MPI_UINT64_T;
  return std::is_signed_v<T> ? MPI_INT32_T : MPI_UINT32_T;
}

/// A borrowed communicator, passed by value. All but the accessors are collective.
class Comm {
 public:
  explicit Comm(MPI_Comm raw);
  static Comm world() { return Comm(MPI_COMM_WORLD); }

  MPI_Comm get() const { return raw_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }

  void barrier() const { MPI_Barrier(raw_); }
  bool any(bool mine) const { return max(static_cast<int>(mine)) != 0; }
  template <class T>
  T sum(T mine) const {
    return reduced(mine, MPI_SUM);
  }
  template <class T>
  T max(T mine) const {
    return reduced(mine, MPI_MAX);
  }
  template <class T>
  T min(T mine) const {
    return reduced(mine, MPI_MIN);
  }
  /// The sum over the ranks before this one.
  Index sum_before(Index mine) const { return sums_before({mine})[0]; }
  std::vector<Index> sums_before(const std::vector<Index>& mine) const;

  /// Combines a contiguous range of numbers across ranks, element by element.
  template <class Range>
  void reduce_in_place(Range&& values, MPI_Op op = MPI_SUM) const {
    using T = std::remove_reference_t<decltype(*std::data(values))>;
    reduce_bytes(std::data(values), std::size(values), sizeof(T), datatype<T>(), op);
  }

  std::string broadcast(std::string text, int root = 0) const;

  /// Every rank's items in rank order. Only for what is small by construction.
  template <class T>
  std::vector<T> all_gather(const std::vector<T>& mine) const {
    static_assert(std::is_trivially_copyable_v<T>);
    const std::vector<std::byte> bytes = all_gather_bytes(std::as_bytes(std::span(mine)));
    std::vector<T> all(bytes.size() / sizeof(T));
    std::copy(bytes.begin(), bytes.end(), reinterpret_cast<std::byte*>(all.data()));
    return all;
  }
  std::vector<std::string> all_gather(const std::vector<std::string>& mine) const;

  /// Runs `step`, which must not communicate. If it throws an Error anywhere, every rank throws
  /// that of the lowest rank that failed.
  void agree(const std::function<void()>& step) const;

 private:
  template <class T>
  T reduced(T value, MPI_Op op) const {
    reduce_in_place(std::span(&value, 1), op);
    return value;
  }
  void reduce_bytes(void* values, std::size_t count, std::size_t size, MPI_Datatype type,
                    MPI_Op op) const;
  std::vector<std::byte> all_gather_bytes(std::span<const std::byte> mine) const;

  MPI_Comm raw_;
  int rank_ = 0;
  int size_ = 1;
};

/// What this rank has sent to others so far. Code that calls MPI or PETSc directly adds its own.
struct Traffic {
  Index bytes = 0;
  /// Those of them that went in messages to other nodes. Reductions are not among them.
  Index bytes_between_nodes = 0;
  Index reductions = 0;
};
Traffic& traffic();

}  // namespace blendspace::parallel
