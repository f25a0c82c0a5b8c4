#pragma once

#include "core/index.hpp"

namespace blendspace {

/// An assertion, or a cell (row, unused, column), or a count (term, unused, document).
struct Record {
  LocalIndex start;
  LocalIndex relation;
  LocalIndex end;
  double weight;
};

}  // namespace blendspace
