#pragma once

#include <cstdlib>
namespace blendspace {
inline double knob(const char* n, double d) {
  const char* v = std::getenv(n);
  return v ? std::atof(v) : d;
}
}  // namespace blendspace
#define KNOB(n, d)                                  \
  ([] {                                             \
    static const double v = blendspace::knob(n, d); \
    return v;                                       \
  }())
