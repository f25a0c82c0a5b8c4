#include "ingest/ingest.hpp"

#include <fmt/format.h>

#include <map>

#include "core/hash.hpp"
#include "parallel/partition.hpp"
#include "recipe/settings.hpp"

namespace blendspace::ingest {
namespace {

/// The group of each frame that the recipe names, by its path.
std::map<std::string, std::string> frame_groups(const recipe::Recipe& recipe) {
  std::map<std::string, std::string> groups;
  for (const std::string& path : recipe::input_paths(recipe)) {
    if (recipe::is_frame(path)) groups[path] = fmt::format("{}{:016x}", frames_group, hash(path));
  }
  return groups;
}

input::Frame read_frame(const parallel::ArraySource& group, Index first, Index count, Index width) {
  input::Frame frame{.first_row = first};
  for (Index j = 0; j < width; ++j)
    frame.columns.emplace_back(group.read_strings(fmt::format("/{}", j), first, count));
  return frame;
}

}  // namespace

void save_frames(parallel::ArraySink& model, const recipe::Recipe& recipe) {
  for (const auto& [path, name] : frame_groups(recipe)) {
    const input::Frame* frame = input::find_frame(path);
    if (frame == nullptr || !frame->is_kept) continue;
    parallel::GroupSink group(model, name);
    const bool is_root = model.comm().is_root();
    StringTable names;
    names.push_back(frame->name);
    for (const std::string& heading : frame->headings) names.push_back(heading);
    group.write_strings("/names", is_root ? names : StringTable());
    group.write_once("/about", std::array<std::uint64_t, 3>{frame->columns.size(), frame->hash,
                                                            frame->in_parts ? 1U : 0U});
    input::Frame::Digits digits;
    for (std::size_t j = 0; j < frame->columns.size(); ++j) {
      StringTable texts;
      for (Index row = 0; row < (frame->in_parts || is_root ? frame->rows() : 0); ++row)
        texts.push_back(frame->text(row, j, digits));
      group.write_strings(fmt::format("/{}", j), texts);
    }
  }
}

std::vector<std::shared_ptr<const input::Frame>> load_frames(parallel::Comm comm,
                                                             const parallel::ArraySource& model,
                                                             const recipe::Recipe& recipe) {
  std::vector<std::shared_ptr<const input::Frame>> held;
  comm.agree([&] {
    for (const auto& [path, name] : frame_groups(recipe)) {
      const parallel::GroupSource group(model, name);
      if (!group.has("/about")) continue;
      const Buffer<std::uint64_t> about = group.read<std::uint64_t>("/about");
      const auto width = static_cast<Index>(about.at(0));
      const bool in_parts = about.at(2) != 0;
      const Index rows = width > 0 ? group.count_strings("/0") : 0;
      const auto share = parallel::Partition::even(comm, rows);
      input::Frame frame =
          in_parts ? read_frame(group, share.begin(), share.end() - share.begin(), width)
                   : read_frame(group, 0, rows, width);
      const StringTable names = group.read_strings("/names", 0, group.count_strings("/names"));
      frame.name = names[0];
      for (std::size_t j = 1; j < names.size(); ++j) frame.headings.emplace_back(names[j]);
      frame.is_kept = true;
      frame.in_parts = in_parts;
      frame.total_rows = rows;
      frame.hash = about.at(1);
      frame.head = read_frame(group, 0, std::min(rows, frame.head_rows()), width).texts(rows);
      held.push_back(input::hold(std::move(frame)));
    }
  });
  return held;
}

}  // namespace blendspace::ingest
