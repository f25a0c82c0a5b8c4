#include "learning/ranking/questions.hpp"

#include <algorithm>

#include "model/schema.hpp"
#include "parallel/share_out.hpp"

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
  // Tasks with one question share its walks.
  std::ranges::stable_sort(tasks, {},
                           [](const Task& task) { return std::pair(task.slot, task.named); });
  constexpr auto together = static_cast<Index>(predict::questions_together);
  parallel::share_out(
      base.comm, activity, (std::ssize(tasks) + together - 1) / together,
      [&](Index unit) {
        work(std::span(tasks).subspan(unit * together,
                                      std::min(together, std::ssize(tasks) - unit * together)));
      },
      [&](Index /*done*/) { pause(); });
}

}  // namespace blendspace::learning
