#pragma once

#include <span>
#include <string>

#include "core/index.hpp"

namespace blendspace::ingest {

/// Takes what a reader finds, as it is written. A member throws input::BadLine if it cannot be
/// used.
class Sink {
 public:
  virtual ~Sink() = default;

  /// `language` is that of `end`, where that is a literal with one.
  virtual void assertion(std::string_view start, std::string_view relation, std::string_view end,
                         double weight, std::string_view language = {}) = 0;
  virtual void cell(std::string_view row, std::string_view column, double value) = 0;
  virtual void document(std::string_view id, std::string_view text,
                        std::span<const std::string> categories = {}) = 0;

  // A reader that has no use for these need not call them, and a sink need not heed them.

  /// A cell that the file only implies: a mirror image, or a 0 that gives it a row or column.
  virtual void implied_cell(std::string_view row, std::string_view column, double value) {
    cell(row, column, value);
  }
  /// `sense` is a sense of `word`, and may be asked for as `alias`.
  virtual void sense(std::string_view /*word*/, std::string_view /*sense*/,
                     std::string_view /*alias*/) {}
  /// Counts a record that the reader's own rules left out.
  virtual void filtered() {}
};

}  // namespace blendspace::ingest
