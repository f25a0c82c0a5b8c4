#pragma once

#include <httplib.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "http/limits.hpp"

namespace blendspace::http {

/// A connected socket as cpp-httplib reads and writes it, within the server's limits of time.
class SocketStream final : public httplib::Stream {
 public:
  using Clock = std::chrono::steady_clock;

  /// It does not own the socket.
  explicit SocketStream(int socket) : socket_(socket) {}

  /// Whether bytes, or the client's end, come within `patience`.
  bool has_input(Clock::duration patience) const {
    return next_ < end_ || becomes_ready(POLLIN, Clock::now() + patience);
  }

  /// Starts the limits afresh.
  void begin_request() {
    request_deadline_ = Clock::now() + longest_request;
    request_bytes_ = 0;
  }

  /// Tells the client that nothing more comes, and drops what it still sends. To close a socket
  /// with unread input would reset it, and the client might lose the answer.
  void finish() {
    constexpr std::chrono::seconds longest_linger{2};
    shutdown(socket_, SHUT_WR);
    const Clock::time_point deadline = Clock::now() + longest_linger;
    while (Clock::now() < deadline && becomes_ready(POLLIN, deadline) &&
           recv(socket_, buffer_.data(), buffer_.size(), MSG_DONTWAIT) > 0) {
    }
  }

  ssize_t read(char* out, std::size_t most) override {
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

  ssize_t write(const char* bytes, std::size_t count) override {
    for (std::size_t done = 0; done < count;) {
      const ssize_t sent = send(socket_, bytes + done, count - done, MSG_NOSIGNAL | MSG_DONTWAIT);
      if (sent < 0 && (errno != EAGAIN || !becomes_ready(POLLOUT, Clock::now() + longest_pause)))
        return -1;
      done += std::max<ssize_t>(sent, 0);
    }
    return static_cast<ssize_t>(count);
  }

  int socket() const override { return socket_; }
  /// The server has no use for addresses.
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  bool is_readable() const override { return has_input({}); }

  // NOLINTBEGIN(modernize-use-override): each version of the library has some of these.
  bool is_writable() const { return true; }
  bool wait_writable() const { return true; }
  bool wait_readable() const {
    return has_input(std::min<Clock::duration>(longest_pause, request_deadline_ - Clock::now()));
  }
  time_t duration() const { return 0; }
  // NOLINTEND(modernize-use-override)

 private:
  /// Of a request's headers and body together. The library has no limit for the first.
  static constexpr std::size_t largest_request = 16 * largest_body;

  bool becomes_ready(short event, Clock::time_point deadline) const {
    pollfd watched{socket_, event, 0};
    while (true) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
      const int ready = poll(&watched, 1, std::max(0, static_cast<int>(left.count())));
      if (ready >= 0 || errno != EINTR) return ready > 0;
    }
  }

  int socket_;
  std::array<char, 4096> buffer_{};
  std::size_t next_ = 0;
  std::size_t end_ = 0;
  Clock::time_point request_deadline_;
  std::size_t request_bytes_ = 0;
};

}  // namespace blendspace::http
