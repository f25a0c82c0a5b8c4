#include "model/origin.hpp"

#include <sys/stat.h>

#include "core/error.hpp"

namespace blendspace::model {

void Origin::fail_damaged(const std::string& part) const {
  fail<Damaged>("{} is truncated or damaged: {} cannot be read; copy the file again, or rebuild it",
                path, part);
}

Origin::State Origin::state() const {
  constexpr Index nanoseconds = 1'000'000'000;
  struct stat status {};
  if (fstat(descriptor, &status) != 0) return {};
  return {status.st_size, status.st_mtim.tv_sec * nanoseconds + status.st_mtim.tv_nsec};
}

}  // namespace blendspace::model
