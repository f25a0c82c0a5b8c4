#include "http/socket_stream.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

#include "http/limits.hpp"

namespace blendspace::http {
namespace {

using Clock = SocketStream::Clock;

/// Of a request's headers and body together. The library has no limit for the first.
constexpr std::size_t largest_request = 16 * largest_body;

bool becomes_ready(int socket, short event, Clock::time_point deadline) {
  pollfd watched{socket, event, 0};
  while (true) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    const int ready = poll(&watched, 1, std::max(0, static_cast<int>(left.count())));
    if (ready >= 0 || errno != EINTR) return ready > 0;
  }
}

}  // namespace

bool SocketStream::has_input(Clock::duration patience) const {
  return next_ < end_ || becomes_ready(socket_, POLLIN, Clock::now() + patience);
}

void SocketStream::begin_request() {
  request_deadline_ = Clock::now() + longest_request;
  request_bytes_ = 0;
}

bool SocketStream::wait_readable() const {
  return has_input(std::min<Clock::duration>(longest_pause, request_deadline_ - Clock::now()));
}

ssize_t SocketStream::read(char* out, std::size_t most) {
  if (next_ == end_) {
    if (request_bytes_ > largest_request || !wait_readable()) return -1;
    const ssize_t got = recv(socket_, buffer_.data(), buffer_.size(), MSG_DONTWAIT);
    if (got <= 0) return got;
    next_ = 0;
    end_ = got;
    request_bytes_ += got;
  }
  const std::size_t count = std::min(most, end_ - next_);
  std::copy_n(&buffer_[next_], count, out);
  next_ += count;
  return static_cast<ssize_t>(count);
}

ssize_t SocketStream::write(const char* bytes, std::size_t count) {
  for (std::size_t done = 0; done < count;) {
    const ssize_t sent = send(socket_, bytes + done, count - done, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 &&
        (errno != EAGAIN || !becomes_ready(socket_, POLLOUT, Clock::now() + longest_pause)))
      return -1;
    done += std::max<ssize_t>(sent, 0);
  }
  return static_cast<ssize_t>(count);
}

void SocketStream::finish() {
  constexpr std::chrono::seconds longest_linger{2};
  shutdown(socket_, SHUT_WR);
  const Clock::time_point deadline = Clock::now() + longest_linger;
  while (Clock::now() < deadline && becomes_ready(socket_, POLLIN, deadline) &&
         recv(socket_, buffer_.data(), buffer_.size(), MSG_DONTWAIT) > 0) {
  }
}

}  // namespace blendspace::http
