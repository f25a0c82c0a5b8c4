#include "http/http.hpp"

#include <fcntl.h>
#include <malloc.h>

#include <atomic>
#include <cmath>
#include <csignal>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/strings.hpp"
#include "core/threads.hpp"
#include "http/connections.hpp"
#include "http/turns.hpp"
#include "report/report.hpp"

namespace blendspace::http {
namespace {

using httplib::Response;
using Handling = httplib::Server::HandlerResponse;

constexpr const char* json_type = "application/json";

std::atomic<bool> is_asked_to_end = false;

void refuse(Response& response, int status, const std::string& message) {
  response.status = status;
  response.set_content(commands::json_line({{"error", message}}), json_type);
}

/// For a request that was not read to its end, so that nothing more on its connection makes sense.
void refuse_and_close(Response& response, int status, const std::string& message) {
  refuse(response, status, message);
  response.set_header("Connection", "close");
}

void refuse_as_too_large(Response& response) {
  refuse_and_close(
      response, 413,
      fmt::format("the body is larger than the limit of {} bytes; send less", largest_body));
}

/// The library compresses for any client that accepts it, with Brotli at its slowest, and has no
/// setting for that. The request that it lends to handlers is not a constant one.
void forgo_compression(const httplib::Request& request) {
  const_cast<httplib::Request&>(request).headers.erase("Accept-Encoding");
}

/// Whether the headers say in just one way where the body ends.
bool has_clear_end(const httplib::Request& request) {
  const std::string length = request.get_header_value("Content-Length");
  const std::size_t codings = request.headers.count("Transfer-Encoding");
  return request.headers.count("Content-Length") + codings <= 1 &&
         length.find_first_not_of("0123456789") == std::string::npos &&
         (codings == 0 || lower_ascii(request.get_header_value("Transfer-Encoding")) == "chunked");
}

Handling screen(const httplib::Request& request, Response& response, const Listening& settings) {
  forgo_compression(request);
  if (!is_allowed_host(request.get_header_value("Host"), settings)) {
    refuse_and_close(response, 403,
                     "the Host header does not name this server; use its address, or start it with "
                     "--allow-host NAME");
  } else if (request.method != "GET" && request.method != "HEAD" && request.method != "POST") {
    refuse_and_close(response, 405, "the server is read-only; use GET or POST");
    response.set_header("Allow", "GET, HEAD, POST");
  } else if (!has_clear_end(request)) {
    refuse_and_close(response, 400, "the body's length is unclear; give one Content-Length");
  } else if (parse_number(request.get_header_value("Content-Length")).value_or(0) > largest_body) {
    refuse_as_too_large(response);
  } else {
    return Handling::Unhandled;
  }
  return Handling::Handled;
}

std::string slowness() {
  return fmt::format("paused for more than {} s, or took more than {} s in all",
                     longest_pause.count(), longest_request.count());
}

/// Words for what the library refuses by itself.
Handling explain(const httplib::Request& request, Response& response) {
  forgo_compression(request);
  if (!response.body.empty()) return Handling::Unhandled;
  if (response.status == 404) {
    refuse(response, 404, "there is nothing at this address; /openapi.json lists what there is");
  } else if (response.status == 414) {
    refuse_and_close(response, 414, "the address is too long; send the query as JSON, by POST");
  } else {
    refuse_and_close(response, response.status,
                     fmt::format("the request is malformed, or {}; send it again", slowness()));
  }
  return Handling::Handled;
}

class Answerer {
 public:
  Answerer(ServedModel& served, const Listening& settings)
      : served_(served), settings_(settings), turns_(threads_with_room(2 * available_cores())) {}

  void answer(const httplib::Request& request, std::string_view body, Response& response) {
    try {
      const commands::Command& command = served_command(request.path.substr(sizeof "/v1"));
      Parameters given;
      add_from_target(request.target, given);
      Tables tables = body.empty() ? Tables() : add_from_json(body, command, given);
      commands::Request asked = request_of(command, given, std::move(tables));
      const Turn turn(turns_, settings_.time_limit);
      response.set_content(answer_from(served_, std::move(asked)), json_type);
    } catch (const Refusal& refusal) {
      refuse(response, refusal.status, refusal.what());
    } catch (const UsageError& error) {
      refuse(response, 400, error.what());
    } catch (const Damaged& error) {
      refuse(response, 500, error.what());
    } catch (const Error& error) {
      refuse(response, 422, error.what());
    } catch (const std::exception& failure) {
      refuse(response, 500, as_error(failure).what());
    }
  }

  void read_and_answer(const httplib::Request& request, Response& response,
                       const httplib::ContentReader& read) {
    if (request.is_multipart_form_data())
      return refuse_and_close(response, 415, "send the query as JSON, not as a form");
    std::string body;
    const bool is_whole = !has_body(request) || read([&](const char* bytes, std::size_t count) {
      return body.append(bytes, count).size() <= largest_body;
    });
    // Later versions of the library see the limit first.
    if (body.size() > largest_body || response.status == 413) return refuse_as_too_large(response);
    if (!is_whole)
      return refuse_and_close(
          response, 408, fmt::format("the body was cut short, or {}; send it again", slowness()));
    Connections::note_body_read();
    answer(request, body, response);
  }

 private:
  ServedModel& served_;
  const Listening& settings_;
  Turns turns_;
};

void set_limits(httplib::Server& server) {
  // Each thread would otherwise set 64 MB of addresses aside for a heap of its own.
  if (!std::isinf(address_space_left())) mallopt(M_ARENA_MAX, 1);
  server.set_tcp_nodelay(true);
  server.set_payload_max_length(largest_body);
  server.set_default_headers({{"X-Content-Type-Options", "nosniff"},
                              {"X-Frame-Options", "DENY"},
                              {"Cache-Control", "no-store"}});
}

/// Returns the port.
int bind(Connections& server, const Listening& settings) {
  // The library's own choice would let a second server share the port in silence.
  server.set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  errno = 0;
  const int port = settings.port == 0 ? server.bind_to_any_port(settings.host)
                   : server.bind_to_port(settings.host, settings.port) ? settings.port
                                                                       : -1;
  // Its queue of 5 would make clients that connect together wait a second.
  if (port < 0 || listen(server.listener(), SOMAXCONN) != 0 ||
      fcntl(server.listener(), F_SETFL, O_NONBLOCK) != 0)
    fail("cannot listen on {} port {}: {}; choose another --port or --host", settings.host,
         settings.port, errno != 0 ? std::strerror(errno) : "no such address");
  return port;
}

Listening listening_of(const commands::Request& request) {
  constexpr Index last_port = 65535;
  constexpr double longest_limit = 86'400;
  const Index port = request.integer("port").value();
  const double limit = request.real("time-limit").value();
  if (port > last_port) fail<UsageError>("--port must be from 0 to {}", last_port);
  if (limit <= 0 || limit > longest_limit)
    fail<UsageError>("--time-limit must be above 0, and at most a day");
  return {request.text("host"), static_cast<int>(port), request.texts("allow-host"),
          std::chrono::duration<double>(limit)};
}

/// Replies with its address, and answers until TERM or INT comes. Requests that are under way are
/// then finished.
void run_serve(const commands::Request& call, commands::Reply& reply) {
  const Listening settings = listening_of(call);
  ServedModel served(call.model_path, call.has("in-place"));
  Answerer answerer(served, settings);
  const std::string description = openapi();
  const std::string page = report::explorer_page();
  Connections server;
  set_limits(server);
  server.set_pre_routing_handler([&](const httplib::Request& request, Response& response) {
    return screen(request, response, settings);
  });
  server.set_error_handler(httplib::Server::HandlerWithResponse(explain));
  server.Get("/", [&](const httplib::Request&, Response& response) {
    response.set_content(page, "text/html; charset=utf-8");
  });
  server.Get("(/v1)?/health", [&](const httplib::Request&, Response& response) {
    const commands::Value health = health_of(served);
    if (health.contains("error")) response.status = unavailable;
    response.set_content(commands::json_line(health), json_type);
  });
  server.Get("(/v1)?/openapi.json", [&](const httplib::Request&, Response& response) {
    response.set_content(description, json_type);
  });
  // A pattern without a bound would take stack for every letter.
  const std::string command = "/v1/[^/]{1,64}";
  server.Get(command, [&](const httplib::Request& request, Response& response) {
    answerer.answer(request, "", response);
  });
  server.Post(command, [&](const httplib::Request& request, Response& response,
                           const httplib::ContentReader& read) {
    answerer.read_and_answer(request, response, read);
  });

  const int port = bind(server, settings);
  for (const int signal : {SIGTERM, SIGINT})
    std::signal(signal, [](int /*signal*/) { is_asked_to_end = true; });
  const bool is_ipv6 = settings.host.find(':') != std::string::npos;
  const std::string address =
      fmt::format("http://{}:{}/", is_ipv6 ? "[" + settings.host + "]" : settings.host, port);
  reply.record = {{"address", address}};
  reply.text = address + "\n";
  reply.drain(reply);
  server.run(is_asked_to_end);
}

}  // namespace

commands::Command serve_command() {
  namespace arg = commands::arg;
  const Listening usual;
  return {
      .name = "serve",
      .usage = "MODEL",
      .summary =
          "Answer questions over HTTP, and show an explorer in the browser.\n"
          "It prints its address, and runs until TERM or Ctrl-C. GET /v1/COMMAND?arg=...&FLAG=... "
          "gives that command's JSON. To change the model, put another in its place.",
      .examples = {"blendspace serve model.h5 --port 8080"},
      .arguments =
          {arg::integer("port", "0 picks a free one", usual.port, 0),
           arg::text("host", "ADDRESS",
                     "where to listen; there are no passwords, so think before you leave loopback",
                     usual.host),
           arg::list("allow-host", "NAME",
                     "a name that clients may call the server by; may be repeated"),
           arg::real("time-limit", "how long an answer may take", usual.time_limit.count(),
                     "SECONDS"),
           arg::flag("in-place",
                     "serve the file itself, not a copy in TMPDIR; replace it only with mv")},
      .launch = commands::Launch::own_threads,
      .has_table = false,
      .run = run_serve};
}

}  // namespace blendspace::http
