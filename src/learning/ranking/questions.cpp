#include "learning/ranking/questions.hpp"

#include <algorithm>

#include "core/log.hpp"
#include "model/schema.hpp"

namespace blendspace::learning {

HeldOutQuestions::HeldOutQuestions(const Base& base, const predict::Knowledge& known,
                                   const HeldOut& held_out)
    : known_(known), held_out_(held_out), kinds_(base.file.file(), model::schema::row_kinds) {}

std::vector<predict::Question> HeldOutQuestions::posed(std::span<const Task> tasks) const {
  std::vector<predict::Question> questions;
  questions.reserve(tasks.size());
  for (const Task& task : tasks) {
    const auto allows = [this, own = task.answer,
                         asserted = known_.graph.run(task.named, task.slot),
                         held = held_out_.answers(task.named, task.slot),
                         kind = kinds_[task.named]](Concept answer) {
      return answer == own || (!asserted.has(answer) && !std::ranges::binary_search(held, answer) &&
                               kinds_[answer] == kind);
    };
    questions.push_back(predict::with_possible_answers(
        {task.named, task.slot, allows, predict::usual_shortlist}, known_, predict::Basis::all));
  }
  return questions;
}

void share_out(const Base& base, const std::string& activity, std::vector<Task> tasks,
               const Pause& pause, const std::function<void(std::span<const Task>)>& work) {
  using predict::questions_together;
  // Questions with one slot share their tree of rules, and neighbouring ones cost about the same.
  std::ranges::stable_sort(tasks, {}, &Task::slot);
  const auto ranks = static_cast<std::size_t>(base.comm.size());
  Progress progress(activity);
  constexpr std::size_t batches_between_pauses = 8;
  const std::size_t round = ranks * questions_together * batches_between_pauses;
  for (std::size_t first = 0; first < tasks.size(); first += round) {
    std::vector<Task> mine;
    for (std::size_t t = first + base.comm.rank(); t < std::min(tasks.size(), first + round);
         t += ranks)
      mine.push_back(tasks[t]);
    base.comm.agree([&] {
      for (std::size_t t = 0; t < mine.size(); t += questions_together)
        work(std::span(mine).subspan(t, std::min(questions_together, mine.size() - t)));
    });
    progress.update(static_cast<double>(first), static_cast<double>(tasks.size()));
    pause();
  }
}

}  // namespace blendspace::learning
