#pragma once

#include <httplib.h>

#include <atomic>

namespace blendspace::http {

/// cpp-httplib's parser and routes, with connections that are kept here. The library's own way
/// starts all its threads at once or none, and goes on reading a connection after a refusal.
class Connections : public httplib::Server {
 public:
  Connections();

  /// The listening socket, once it is bound.
  int listener() const { return svr_sock_; }

  /// Answers until `ends` is set, and then finishes the requests that are under way. Each
  /// connection has a thread, as far as the process's limits allow. More wait to be taken up.
  /// @throws InputError if the listening socket fails.
  void run(const std::atomic<bool>& ends);

  /// For a handler that has read its request's whole body. Otherwise the connection is closed after
  /// the answer, since the body would be taken for the next request.
  static void note_body_read();

 private:
  /// -1 if none comes soon.
  int next_socket();
  void converse(int socket, const std::atomic<bool>& ends) noexcept;

  /// While a connection waits for a thread, the others are not kept alive.
  std::atomic<bool> is_crowded_ = false;
};

/// Whether its headers announce one.
bool has_body(const httplib::Request& request);

}  // namespace blendspace::http
