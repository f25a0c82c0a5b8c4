#include "ingest/read_report.hpp"

namespace blendspace::ingest {
namespace {

constexpr std::array<std::pair<const char*, std::vector<std::string> Findings::*>, 3> text_lists{
    {{"/found/complaints", &Findings::complaints},
     {"/found/warnings", &Findings::warnings},
     {"/found/layouts", &Findings::layouts}}};

/// Visits a task's numbers in their stored order.
template <class Task, class Visit>
void for_each_number(Task& task, Visit visit) {
  auto& [chunks, next_line, part] = task.bookmark;
  for (auto* number : {&chunks, &next_line, &part.unit, &part.skipped}) visit(*number);
  visit(task.is_done);
}

}  // namespace

void Findings::save(parallel::ArraySink& sink) const {
  write_part(sink, "/found/counts", std::array<Index, 3>{lines, refused, is_numbered ? 1 : 0});
  for (const auto& [path, list] : text_lists) {
    StringTable table;
    for (const std::string& text : this->*list) table.push_back(text);
    write_part(sink, path, table);
  }
  std::vector<Index> by_file;
  for (std::size_t f = 0; f < met.size(); ++f) {
    if (met[f] > 0 || declared[f] >= 0)
      by_file.insert(by_file.end(), {static_cast<Index>(f), met[f], declared[f]});
  }
  write_part(sink, "/found/files", by_file);
}

void Findings::take_over(const parallel::PartSource& saved) {
  const Buffer<Index> counts = saved.read<Index>("/found/counts");
  lines += counts.at(0);
  refused += counts.at(1);
  is_numbered |= counts.at(2) != 0;
  for (const auto& [path, list] : text_lists) {
    const StringTable table = saved.read_strings(path);
    for (std::size_t i = 0; i < table.size(); ++i) (this->*list).emplace_back(table[i]);
  }
  const Buffer<Index> by_file = saved.read<Index>("/found/files");
  for (std::size_t i = 0; i < by_file.size(); i += 3) {
    met.at(by_file[i]) += by_file.at(i + 1);
    declared.at(by_file[i]) = std::max(declared.at(by_file[i]), by_file.at(i + 2));
  }
}

ReadingPlan::ReadingPlan(parallel::Comm comm, const std::vector<input::ShardFile>& files,
                         const parallel::ArraySource* saved)
    : comm_(comm),
      planned_ranks_(saved != nullptr ? static_cast<int>(saved->read<Index>("/plan/ranks").at(0))
                                      : comm.size()) {
  for (const Assignment& part : assign(files, planned_ranks_)) tasks.push_back({part});
  if (saved == nullptr) return;
  const Buffer<Index> numbers = saved->read<Index>("/plan/tasks");
  std::size_t next = 0;
  for (Task& task : tasks)
    for_each_number(task, [&]<class N>(N& number) { number = static_cast<N>(numbers.at(next++)); });
}

void ReadingPlan::save(parallel::ArraySink& sink) const {
  std::vector<Index> numbers;
  for (const Task& task : tasks)
    for_each_number(task, [&](Index number) { numbers.push_back(is_mine(task) ? number : 0); });
  comm_.reduce_in_place(numbers);
  sink.write_once("/plan/tasks", numbers);
  sink.write_once("/plan/ranks", std::array<Index, 1>{planned_ranks_});
}

std::vector<const ReadingPlan::Task*> ReadingPlan::dealt_with(const Task& task) const {
  std::vector<const Task*> shares;
  if (!task.part.share.is_dealt || planned_ranks_ > comm_.size()) return shares;
  for (const Task& other : tasks) {
    if (other.part.file == task.part.file) shares.push_back(&other);
  }
  if (shares.front()->is_done) shares.clear();
  return shares;
}

}  // namespace blendspace::ingest
