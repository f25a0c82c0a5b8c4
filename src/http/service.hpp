#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

/// A read-only HTTP server. It knows the protocol and its limits, and nothing of models.
namespace blendspace::server {

struct Parameter {
  std::string name;
  /// A word for each value that it takes; empty for a switch.
  std::string values;
  std::string help;
};

/// What is at /v1/`name`.
struct Endpoint {
  std::string name;
  std::string summary;
  /// What `arg` stands for.
  std::string arguments;
  std::vector<Parameter> flags;
};

struct Query {
  std::string endpoint;
  std::vector<std::string> arguments;
  std::map<std::string, std::vector<std::string>> flags;
};

struct Health {
  /// If not, the status is 503.
  bool is_sound = true;
  std::string json;
};

/// What is served. The functions are called from many threads, and give JSON.
struct Service {
  std::string version;
  std::vector<Endpoint> endpoints;
  /// A UsageError is answered with the status 400, Damaged with 500, and another Error with 422.
  std::function<std::string(const Query&)> answer;
  std::function<Health()> health;
  /// The HTML at /.
  std::string page;
};

inline constexpr std::size_t largest_body = 64 << 10;
/// Of a query's arguments and flags together.
inline constexpr std::size_t most_values = 256;
/// How long a client may pause within a request.
inline constexpr std::chrono::seconds longest_pause{5};
/// How long it may take to send a whole one.
inline constexpr std::chrono::seconds longest_request{15};

struct Settings {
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

/// Tells `listening` its address, and answers until TERM or INT comes. Requests that are under way
/// are then finished.
/// @throws InputError if it cannot listen.
void serve(const Service& service, const Settings& settings,
           const std::function<void(const std::string&)>& listening);

}  // namespace blendspace::server
