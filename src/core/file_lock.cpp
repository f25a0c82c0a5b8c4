#include "core/file_lock.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace blendspace {

std::optional<FileLock> FileLock::take(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_CREAT | O_WRONLY | O_NONBLOCK | O_CLOEXEC, 0666);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category());
  flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  const bool is_held =
      fcntl(descriptor, F_OFD_SETLK, &whole) != 0 && (errno == EAGAIN || errno == EACCES);
  // Its last holder may have removed it between our opening and our locking.
  struct stat status {};
  if (!is_held && fstat(descriptor, &status) == 0 && status.st_nlink > 0)
    return FileLock(path, descriptor);
  close(descriptor);
  return std::nullopt;
}

bool FileLock::is_surely_free(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return false;
  flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  const bool is_free = fcntl(descriptor, F_OFD_GETLK, &whole) == 0 && whole.l_type == F_UNLCK;
  close(descriptor);
  return is_free;
}

FileLock::~FileLock() {
  if (descriptor_ < 0) return;
  unlink(path_.c_str());
  close(descriptor_);
}

}  // namespace blendspace
