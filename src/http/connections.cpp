#include "http/connections.hpp"

#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <future>
#include <list>
#include <thread>

#include "core/error.hpp"
#include "core/threads.hpp"
#include "http/http.hpp"

namespace blendspace::http {
namespace {

constexpr double most_connections = 256;
/// An idle connection is closed after this, so that it does not keep its thread.
constexpr std::chrono::seconds longest_idleness{2};
/// Between looks at whether the server is to end.
constexpr std::chrono::milliseconds short_wait{50};
/// Between looks at whether a thread has come free.
constexpr std::chrono::milliseconds wait_for_thread{1};

/// Whether what follows on this thread's connection is the start of a request.
thread_local bool is_between_requests = false;
thread_local bool is_last_request = false;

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

/// Their stacks may take a quarter of the address space that is left.
std::size_t most_threads() {
  pthread_attr_t usual;
  std::size_t stack_bytes = 1;
  if (pthread_getattr_default_np(&usual) == 0) {
    pthread_attr_getstacksize(&usual, &stack_bytes);
    pthread_attr_destroy(&usual);
  }
  return static_cast<std::size_t>(std::clamp(
      address_space_left() / 4 / static_cast<double>(stack_bytes), 0.0, most_connections));
}

void prepare(httplib::Request& request) {
  is_between_requests = !has_body(request);
  if (request.version != "HTTP/1.1" || request.get_header_value("Connection") == "close")
    is_last_request = true;
}

/// Returns whether a request begins.
bool wait_for_request(const SocketStream& stream, const std::atomic<bool>& ends) {
  const auto deadline = SocketStream::Clock::now() + longest_idleness;
  while (!stream.has_input(short_wait)) {
    if (ends || SocketStream::Clock::now() > deadline) return false;
  }
  return true;
}

}  // namespace

bool has_body(const httplib::Request& request) {
  return request.has_header("Transfer-Encoding") ||
         (request.has_header("Content-Length") &&
          request.get_header_value("Content-Length") != "0");
}

Connections::Connections() {
  set_post_routing_handler([this](const httplib::Request&, httplib::Response& response) {
    is_last_request |=
        !is_between_requests || is_crowded_ || response.get_header_value("Connection") == "close";
    response.headers.erase("Connection");
    response.headers.erase("Keep-Alive");
    if (is_last_request) {
      response.set_header("Connection", "close");
    } else {
      response.set_header("Keep-Alive", fmt::format("timeout={}", longest_idleness.count()));
    }
  });
}

void Connections::note_body_read() { is_between_requests = true; }

void Connections::converse(int socket, const std::atomic<bool>& ends) noexcept {
  const auto answer_one = [](auto* self, SocketStream& stream) {
    bool is_closed = false;
    // Later versions of the library take the two addresses as well.
    if constexpr (requires { self->process_request(stream, false, is_closed, prepare); }) {
      return self->process_request(stream, false, is_closed, prepare) && !is_closed;
    } else {
      return self->process_request(stream, "", 0, "", 0, false, is_closed, prepare) && !is_closed;
    }
  };
  SocketStream stream(socket);
  try {
    while (wait_for_request(stream, ends)) {
      is_between_requests = false;
      is_last_request = ends;
      stream.begin_request();
      if (answer_one(this, stream) && !is_last_request) continue;
      if (!is_between_requests || stream.has_input({})) stream.finish();
      break;
    }
  } catch (const std::exception&) {
    // There was no memory even for a refusal. The other connections can go on.
  }
  close(socket);
}

int Connections::next_socket() {
  pollfd watched{listener(), POLLIN, 0};
  if (poll(&watched, 1, short_wait.count()) <= 0) return -1;
  const int socket = accept4(listener(), nullptr, nullptr, SOCK_CLOEXEC);
  if (socket >= 0) return socket;
  if (errno == EBADF || errno == EINVAL)
    fail("cannot take connections any more: {}; start the server again", std::strerror(errno));
  if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
    is_crowded_ = true;
    std::this_thread::sleep_for(short_wait);
  }
  return -1;
}

void Connections::run(const std::atomic<bool>& ends) {
  const std::size_t most = most_threads();
  std::list<std::future<void>> open;
  const auto has_started_thread = [&](int socket) {
    open.remove_if([](const std::future<void>& each) {
      return each.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    try {
      if (open.size() >= most) return false;
      open.push_back(std::async(std::launch::async, [&, socket] { converse(socket, ends); }));
      return true;
    } catch (const std::system_error&) {
      return false;
    }
  };
  while (!ends) {
    const int socket = next_socket();
    if (socket < 0) continue;
    while (!has_started_thread(socket)) {
      is_crowded_ = true;
      if (open.empty()) {
        converse(socket, ends);
        break;
      }
      std::this_thread::sleep_for(wait_for_thread);
    }
    is_crowded_ = false;
  }
  close(svr_sock_.exchange(-1));
}

}  // namespace blendspace::http
