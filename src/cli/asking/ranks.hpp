#pragma once

#include "cli/command.hpp"
#include "core/error.hpp"
#include "input/pipes.hpp"
#include "parallel/comm.hpp"
#include "parallel/runtime.hpp"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace blendspace::cli {

/// The ranks that a command runs on: those of the launcher, or this process alone and without MPI.
class Ranks {
 public:
  Ranks() {
    int started = 0;
    MPI_Initialized(&started);
    if (started != 0) comm_ = parallel::Comm::world();
    if (size() > 1) pipes_.emplace(size());
  }
  int rank() const { return comm_ ? comm_->rank() : 0; }
  int size() const { return comm_ ? comm_->size() : 1; }

  /// These are collective, as those of Comm are.
  void agree(const std::function<void()>& step) const { comm_ ? comm_->agree(step) : step(); }
  void on_first(const std::function<void()>& step) const {
    agree([&] {
      if (rank() == 0) step();
    });
  }
  std::string broadcast(const std::string& text) const {
    return comm_ ? comm_->broadcast(text) : text;
  }
  std::vector<std::string> all_gather(const std::vector<std::string>& mine) const {
    return comm_ ? comm_->all_gather(mine) : mine;
  }

 private:
  std::optional<parallel::Comm> comm_;
  std::optional<input::PipeScope> pipes_;
};

/// The first argument, which must be followed by `least` to `most` others.
inline const std::string& model_argument(const Arguments& arguments, std::size_t least = 0,
                                         std::size_t most = 0) {
  const std::vector<std::string>& words = arguments.positional;
  if (words.size() <= least)
    fail<UsageError>("{} is missing; --help shows the arguments",
                     words.empty() ? "the model" : "a path");
  if (words.size() - 1 > most)
    fail<UsageError>("'{}' is one argument too many; --help shows the arguments", words[most + 1]);
  return words.front();
}

inline constexpr std::size_t any_number = ~std::size_t{0};

}  // namespace blendspace::cli
