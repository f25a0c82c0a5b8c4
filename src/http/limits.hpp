#pragma once

#include <chrono>
#include <stdexcept>
#include <string>
#include <vector>

namespace blendspace::http {

inline constexpr std::size_t largest_body = 64 << 10;
/// Of a query's arguments and flags together.
inline constexpr std::size_t most_values = 256;
/// How long a client may pause within a request.
inline constexpr std::chrono::seconds longest_pause{5};
/// How long it may take to send a whole one.
inline constexpr std::chrono::seconds longest_request{15};

/// Where the server listens, to whom, and for how long.
struct Listening {
  std::string host = "127.0.0.1";
  /// 0 picks a free one.
  int port = 8080;
  /// What the Host header may name, beside addresses and `localhost`.
  std::vector<std::string> allowed_hosts;
  std::chrono::duration<double> time_limit{10};
};

inline constexpr int unavailable = 503;

/// Ends a request with this status, and the message as its `error`.
class Refusal : public std::runtime_error {
 public:
  Refusal(int code, const std::string& message) : std::runtime_error(message), status(code) {}
  int status;
};

}  // namespace blendspace::http
