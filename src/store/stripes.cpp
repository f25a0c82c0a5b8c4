#include "store/stripes.hpp"

#include <linux/limits.h>
#include <sys/xattr.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/strings.hpp"

namespace blendspace::store {
namespace {

/// The start of Lustre's `lov_user_md`.
struct LustreLayout {
  std::uint32_t magic;
  std::uint32_t pattern;
  std::uint64_t object[2];
  std::uint32_t stripe_size;
  std::uint16_t stripe_count;
};

/// 0 unless the file is on Lustre, and has a plain layout such as MPI asks for.
Index lustre_stripes(const std::filesystem::path& file) {
  constexpr std::uint32_t version_1 = 0x0BD10BD0;
  constexpr std::uint32_t version_3 = 0x0BD30BD0;
  std::vector<char> bytes(XATTR_SIZE_MAX);
  LustreLayout layout{};
  if (getxattr(file.c_str(), "lustre.lov", bytes.data(), bytes.size()) < 0) return 0;
  std::memcpy(&layout, bytes.data(), sizeof layout);
  return layout.magic == version_1 || layout.magic == version_3 ? layout.stripe_count : 0;
}

}  // namespace

Index wanted_stripes(parallel::Comm comm) {
  const char* variable = std::getenv("BLENDSPACE_STRIPES");
  const std::string text = comm.broadcast(variable != nullptr ? variable : "");
  const Index stripes = text.empty() ? 0 : parse_integer(text).value_or(-1);
  if (stripes < 0)
    fail<UsageError>("BLENDSPACE_STRIPES is '{}'; give a count such as 16, or unset it", text);
  return stripes;
}

void warn_unless_striped(const std::filesystem::path& file, Index wanted) {
  static std::atomic<bool> has_warned = false;
  if (wanted == 0 || lustre_stripes(file) == wanted || has_warned.exchange(true)) return;
  log::warn(fmt::format(
      "BLENDSPACE_STRIPES asks for {0}, but the file did not get them: this MPI has no driver for "
      "Lustre, or the folder is not on a Lustre with so many targets; on Lustre, run `lfs "
      "setstripe -c {1} {2}` first, and unset the variable",
      counted(wanted, "stripe"), wanted, file.parent_path().string()));
}

}  // namespace blendspace::store
