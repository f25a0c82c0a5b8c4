#pragma once

#include <httplib.h>

#include <array>
#include <chrono>
#include <string>

namespace blendspace::http {

/// A connected socket as cpp-httplib reads and writes it, within the server's limits of time.
class SocketStream final : public httplib::Stream {
 public:
  using Clock = std::chrono::steady_clock;

  /// It does not own the socket.
  explicit SocketStream(int socket) : socket_(socket) {}

  /// Whether bytes, or the client's end, come within `patience`.
  bool has_input(Clock::duration patience) const;
  /// Starts the limits afresh.
  void begin_request();
  /// Tells the client that nothing more comes, and drops what it still sends. To close a socket
  /// with unread input would reset it, and the client might lose the answer.
  void finish();

  ssize_t read(char* out, std::size_t most) override;
  ssize_t write(const char* bytes, std::size_t count) override;
  int socket() const override { return socket_; }
  /// The server has no use for addresses.
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  bool is_readable() const override { return has_input({}); }

  // NOLINTBEGIN(modernize-use-override): each version of the library has some of these.
  bool is_writable() const { return true; }
  bool wait_writable() const { return true; }
  bool wait_readable() const;
  time_t duration() const { return 0; }
  // NOLINTEND(modernize-use-override)

 private:
  int socket_;
  std::array<char, 4096> buffer_{};
  std::size_t next_ = 0;
  std::size_t end_ = 0;
  Clock::time_point request_deadline_;
  std::size_t request_bytes_ = 0;
};

}  // namespace blendspace::http
