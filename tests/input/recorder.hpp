#pragma once

#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "input/shard_reader.hpp"

namespace blendspace::input {

using SeenRow = std::tuple<std::string, std::string, std::string, double>;
using Seen = std::vector<SeenRow>;

/// A cell has no relation, and a document has its text in place of an end.
struct Recorder : Sink {
  void assertion(std::string_view start, std::string_view relation, std::string_view end,
                 double weight, std::string_view /*language*/) override {
    rows.emplace_back(start, relation, end, weight);
  }
  void cell(std::string_view row, std::string_view column, double value) override {
    rows.emplace_back(row, "", column, value);
  }
  void document(std::string_view id, std::string_view text,
                std::span<const std::string> /*categories*/) override {
    rows.emplace_back(id, "", text, 1);
  }
  Seen rows;
};

/// Empty if the work is not refused.
inline std::string message_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace blendspace::input
