#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/error.hpp"

namespace blendspace::commands {

/// The ranks that a command runs on. This class itself is one process alone, without MPI.
class Ranks {
 public:
  virtual ~Ranks() = default;

  virtual int rank() const { return 0; }
  virtual int size() const { return 1; }
  /// Their communicator as Fortran numbers it, which needs no header of MPI's.
  virtual int communicator() const { return -1; }
  /// These are collective, as those of parallel::Comm are.
  virtual void agree(const std::function<void()>& step) const { step(); }
  virtual std::string broadcast(const std::string& text) const { return text; }
  virtual std::vector<std::string> all_gather(const std::vector<std::string>& mine) const {
    return mine;
  }
  virtual std::int64_t sum(std::int64_t mine) const { return mine; }
  virtual std::int64_t min(std::int64_t mine) const { return mine; }
  /// For a rank that has caught an error. Has one rank call `report`, and returns only if all ranks
  /// can then end in order.
  virtual void fail_together(int /*exit_code*/, const std::function<void()>& report) const {
    report();
  }

  void on_first(const std::function<void()>& step) const {
    agree([&] {
      if (rank() == 0) step();
    });
  }
};

inline const Ranks this_process;

/// Starts MPI, for as long as the result lives. Null in a program that was built for asking only.
std::unique_ptr<Ranks> start_ranks();

/// For a guest in another program: starts MPI unless that has, until the process ends. The ranks
/// are those of a communicator as Fortran numbers it, or else all. Null likewise.
std::unique_ptr<Ranks> borrow_ranks(std::optional<int> communicator);

/// OpenBLAS within the limits of the process. It does not report running out of them.

/// Has it map the memory that it works in, while there is room. It keeps that for later calls.
/// @throws InputError if there is none.
void claim_blas_buffer();

/// Gives it a thread for each processor, or as many as its variables and the limits allow.
void start_blas_threads();

}  // namespace blendspace::commands
