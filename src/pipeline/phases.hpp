#pragma once

#include "core/log.hpp"
#include "model/description.hpp"
#include "parallel/comm.hpp"

namespace blendspace::pipeline {

/// Splits a build's time and traffic into named phases. Memory is the peak up to a phase's end.
class Phases {
 public:
  explicit Phases(parallel::Comm comm) : comm_(comm), counted_(parallel::traffic()) {}

  /// Collective. Gives all since the last call to `name`, except for `writing` seconds, which go to
  /// the phase "write". A name may come again.
  void end(const std::string& name, double writing = 0);

  const std::vector<model::Phase>& all() const { return phases_; }
  /// Local. One line for each phase.
  void log() const;

 private:
  model::Phase& phase(const std::string& name);

  parallel::Comm comm_;
  Stopwatch watch_;
  parallel::Traffic counted_;
  std::vector<model::Phase> phases_;
};

}  // namespace blendspace::pipeline
