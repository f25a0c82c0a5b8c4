#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "learning/held_out.hpp"
#include "model/array.hpp"
#include "predict/knowledge.hpp"

namespace blendspace::learning {

/// A question that is asked while the held-out assertions are missing from the graph.
struct Task {
  Concept named;
  Slot slot;
  /// A held-out one, or `no_concept`.
  Concept answer;
  /// The same on any number of ranks.
  std::uint64_t id;
  /// How many it stands for.
  double count = 1;

  bool has_answer() const { return answer != no_concept; }
  Triple triple() const { return triple_of(named, slot, answer); }
};

class HeldOutQuestions {
 public:
  HeldOutQuestions(const Base& base, const predict::Knowledge& known, const HeldOut& held_out);

  /// Local. Each allows its task's answer, and what is neither asserted nor held out, on the same
  /// side of any bridge.
  std::vector<predict::Question> posed(std::span<const Task> tasks) const;

 private:
  predict::Knowledge known_;
  const HeldOut& held_out_;
  model::Array<std::uint16_t> kinds_;
};

/// Collective. Every rank passes all tasks, and `work` gets this rank's in batches.
void share_out(const Base& base, const std::string& activity, std::vector<Task> tasks,
               const Pause& pause, const std::function<void(std::span<const Task>)>& work);

}  // namespace blendspace::learning
