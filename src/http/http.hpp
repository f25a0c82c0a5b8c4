#pragma once

#include <chrono>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "commands/request.hpp"
#include "http/served_model.hpp"

/// A read-only HTTP server for the commands that are marked as served.
namespace blendspace::http {

commands::Command serve_command();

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

/// Each name of a request, `arg` among them, with all its values in order.
using Parameters = std::map<std::string, std::vector<std::string>>;
/// The tables that a request's body has in place of files, by their arguments.
using Tables = std::map<std::string, input::Frame>;

/// Adds the `arg` and flags of a request's target, in their order and with their repeats.
/// @throws UsageError
void add_from_target(std::string_view target, Parameters& given);

/// Adds those of a JSON object, whose members are strings, numbers, truth values or lists of such.
/// One that stands for a file of the command is a list of rows, each a list or an object.
/// @throws UsageError
Tables add_from_json(std::string_view body, const commands::Command& command, Parameters& given);

/// Whether a Host header names this machine in a way that no other site's page can bring about.
bool is_allowed_host(std::string_view header, const Listening& settings);

/// What lies behind /v1/COMMAND, /health and /openapi.json. Any thread may call these.

/// @throws Refusal if no such command is served.
const commands::Command& served_command(const std::string& name);

/// @throws UsageError for a parameter that is not served, or a value that does not fit.
commands::Request request_of(const commands::Command& command, const Parameters& given,
                             Tables tables = {});

/// The command's JSON. It and the errors call the model by its name, not by its path.
std::string answer_from(ServedModel& served, commands::Request request);

/// It has an `error` if the model cannot answer.
commands::Value health_of(ServedModel& served);

/// What is served, in OpenAPI 3.
std::string openapi();

}  // namespace blendspace::http
