#include "input/frame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/hash.hpp"
#include "core/random.hpp"
#include "core/strings.hpp"
#include "input/lines.hpp"
#include "text/labels.hpp"

namespace blendspace::input {
namespace {

// Each thread may be at a job of its own.
thread_local std::vector<std::pair<std::string, std::weak_ptr<const Frame>>> held_frames;

template <class Visit>
auto visit_value(const FrameColumn& column, Index row, Visit visit) {
  return std::visit([&](const auto& values) { return visit(values[row]); }, column);
}

}  // namespace

Index Frame::rows() const {
  const auto size = [](const auto& values) { return std::ssize(values); };
  return columns.empty() ? 0 : std::visit(size, columns.front());
}

Index Frame::head_rows() const {
  constexpr Index most_rows = 500;
  constexpr Index most_values = 100'000;
  return std::min(most_rows, 1 + most_values / std::max<Index>(1, std::ssize(columns)));
}

std::string_view Frame::text(Index row, std::size_t column, Digits& digits) const {
  return visit_value(columns[column], row, [&]<class T>(T value) -> std::string_view {
    if constexpr (std::is_same_v<T, std::string_view>) {
      return trimmed(value);
    } else if constexpr (std::is_same_v<T, bool>) {
      return value ? "True" : "False";
    } else {
      if (std::isnan(value)) return "";
      // Adding 0 turns -0 into 0.
      return {digits.data(), fmt::format_to(digits.data(), "{}", value + 0)};
    }
  });
}

double Frame::number(Index row, std::size_t column) const {
  const double found = visit_value(columns[column], row, []<class T>(T value) {
    if constexpr (std::is_same_v<T, std::string_view>) {
      return value == "True" ? 1 : value == "False" ? 0 : parse_number(value).value_or(NAN);
    } else {
      return static_cast<double>(value);
    }
  });
  if (std::isfinite(found)) return found;
  Digits digits;
  const std::string_view written = text(row, column, digits);
  if (written.empty()) throw BadLine("a number is missing; fill it in or drop the row");
  fail<BadLine>("'{}' is not a finite number; correct it", text::excerpt(written));
}

void Frame::require_exact(Index row, std::size_t column) const {
  visit_value(columns[column], row, []<class T>(T value) {
    if constexpr (std::is_floating_point_v<T>) {
      if (std::abs(value) >= static_cast<T>(std::uint64_t{1} << std::numeric_limits<T>::digits))
        fail<BadLine>(
            "the label {} is a float too large to have kept its last digits; load the column as "
            "integers or strings",
            value);
    }
  });
}

TextRows Frame::texts(Index count) const {
  TextRows found(std::clamp<Index>(count, 0, rows()));
  Digits digits;
  for (Index row = 0; row < std::ssize(found); ++row) {
    for (std::size_t j = 0; j < columns.size(); ++j) found[row].emplace_back(text(row, j, digits));
  }
  return found;
}

void Frame::for_each_row(const std::function<void(Index)>& visit) const {
  Index row = 0;
  try {
    for (; row < rows(); ++row) visit(row);
  } catch (const BadLine& bad) {
    fail("{}: {}", place_of(path(), first_row + row + 1), bad.what());
  }
}

std::uint64_t Frame::hash_of_rows() const {
  std::uint64_t sum = 0;
  Digits digits;
  for (Index row = 0, end = rows(); row < end; ++row) {
    std::uint64_t of_row = first_row + row;
    for (std::size_t j = 0; j < columns.size(); ++j)
      of_row = mix(of_row, blendspace::hash(text(row, j, digits)));
    sum += of_row;
  }
  return sum;
}

std::string Frame::path() const {
  const std::uint64_t of_all = mix(hash, blendspace::hash(join(headings, "\t")));
  return fmt::format("frame '{}' ({:012x})", name, of_all >> 16);
}

std::shared_ptr<const Frame> hold(Frame frame) {
  std::erase_if(held_frames, [](const auto& entry) { return entry.second.expired(); });
  auto held = std::make_shared<const Frame>(std::move(frame));
  held_frames.emplace_back(held->path(), held);
  return held;
}

const Frame* find_frame(const std::string& path) {
  for (const auto& [its_path, frame] : held_frames) {
    if (its_path == path && !frame.expired()) return frame.lock().get();
  }
  return nullptr;
}

const Frame* frame_at(const std::string& path) {
  const Frame* frame = find_frame(path);
  if (frame == nullptr && recipe::is_frame(path))
    fail("{} was data in a program's memory; give it again, or a file in its place", path);
  return frame;
}

std::string place_of(const std::string& path, Index line) {
  const Frame* frame = find_frame(path);
  if (frame == nullptr) return fmt::format("{}:{}", path, line);
  return fmt::format("frame '{}'{}, row {}", frame->name,
                     frame->rank ? fmt::format(" of rank {}", frame->rank.value()) : "",
                     line - 1 - frame->first_row);
}

}  // namespace blendspace::input
