#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/string_table.hpp"
#include "recipe/option.hpp"

namespace blendspace::input {

using TextRows = std::vector<std::vector<std::string>>;

/// A missing value is NaN or an empty text. The spans' owner must outlast the frame.
using FrameColumn =
    std::variant<StringTable, std::span<const bool>, std::span<const std::int64_t>,
                 std::span<const std::uint64_t>, std::span<const float>, std::span<const double>>;

/// A table in memory, or one rank's part of it. While it is held, every reader of tables takes its
/// `path` in place of a file's. Every member is local.
struct Frame {
  /// Room for a number as text.
  using Digits = std::array<char, 32>;

  Index rows() const;
  /// How many rows its format is told from.
  Index head_rows() const;
  /// As a label. A whole float has no `.0`, and a truth value is `True` or `False`.
  std::string_view text(Index row, std::size_t column, Digits& digits) const;
  /// @throws BadLine if the value is missing, or is no finite number.
  double number(Index row, std::size_t column) const;
  /// @throws BadLine if the value is a float too large to tell neighbouring ids apart.
  void require_exact(Index row, std::size_t column) const;
  /// The first `count` rows, or all if there are fewer.
  TextRows texts(Index count) const;
  /// Reports a BadLine as an InputError that names the row.
  void for_each_row(const std::function<void(Index)>& visit) const;
  /// The sum over all parts does not depend on how the rows are shared out.
  std::uint64_t hash_of_rows() const;
  /// It tells frames apart by their content, so that a recipe never takes one for another.
  std::string path() const;
  /// For progress, and for sampling.
  Index bytes_in(Index row_count) const { return row_count * std::ssize(columns) * 8; }

  std::vector<FrameColumn> columns;
  /// Empty if the columns have no names.
  std::vector<std::string> headings = {};
  std::string name = "data";
  /// What `--format auto` stands for.
  std::string format = "auto";
  /// Whether a model that needs it to be updated keeps it, as it does a bridge.
  bool is_kept = false;
  /// Whether each rank has a part of it, and not all.
  bool in_parts = false;
  /// For messages, where there are several.
  std::optional<int> rank = {};
  /// How many rows the parts before this one have.
  Index first_row = 0;

  // These are of all parts together.
  Index total_rows = 0;
  std::uint64_t hash = 0;
  /// The first rows. With them, every rank comes to read its part in the same way.
  TextRows head = {};
};

/// Lets this thread's readers find the frame, until the result is destroyed.
[[nodiscard]] std::shared_ptr<const Frame> hold(Frame frame);

/// Null if no such frame is held.
const Frame* find_frame(const std::string& path);
/// Null for the path of a file.
/// @throws InputError for that of a frame that is no longer held.
const Frame* frame_at(const std::string& path);

/// For messages: `PATH:LINE`, or for a frame `frame 'NAME', row ROW`. Lines count from 1 through
/// all parts, and rows from 0 within the part.
std::string place_of(const std::string& path, Index line);

}  // namespace blendspace::input
