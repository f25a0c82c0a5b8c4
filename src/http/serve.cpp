#include <fcntl.h>
#include <httplib.h>
#include <malloc.h>
#include <nlohmann/json.hpp>

#include <atomic>
#include <cmath>
#include <csignal>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/strings.hpp"
#include "core/threads.hpp"
#include "http/connections.hpp"
#include "http/openapi.hpp"
#include "http/parameters.hpp"
#include "http/turns.hpp"

namespace blendspace::server {
namespace {

using httplib::Request;
using httplib::Response;
using Handling = httplib::Server::HandlerResponse;

constexpr const char* json_type = "application/json";

std::atomic<bool> is_asked_to_end = false;

void refuse(Response& response, int status, const std::string& message) {
  response.status = status;
  const nlohmann::json body{{"error", message}};
  response.set_content(body.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n",
                       json_type);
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
void forgo_compression(const Request& request) {
  const_cast<Request&>(request).headers.erase("Accept-Encoding");
}

/// Whether the headers say in just one way where the body ends.
bool has_clear_end(const Request& request) {
  const std::string length = request.get_header_value("Content-Length");
  const std::size_t codings = request.headers.count("Transfer-Encoding");
  return request.headers.count("Content-Length") + codings <= 1 &&
         length.find_first_not_of("0123456789") == std::string::npos &&
         (codings == 0 || lower_ascii(request.get_header_value("Transfer-Encoding")) == "chunked");
}

Handling screen(const Request& request, Response& response, const Settings& settings) {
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
Handling explain(const Request& request, Response& response) {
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
  Answerer(const Service& service, const Settings& settings)
      : service_(service), settings_(settings), turns_(threads_with_room(2 * available_cores())) {}

  void answer(const Request& request, std::string_view body, Response& response) {
    try {
      const Query query = query_of(request, body);
      const Turn turn(turns_, settings_.time_limit);
      response.set_content(service_.answer(query), json_type);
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

  void read_and_answer(const Request& request, Response& response,
                       const httplib::ContentReader& read) {
    if (request.is_multipart_form_data())
      return refuse_and_close(response, 415, "send the query as JSON, not as a form");
    std::string body;
    const bool is_whole = !has_body(request) || read([&](const char* bytes, std::size_t count) {
      return body.append(bytes, count).size() <= largest_body;
    });
    if (body.size() > largest_body) return refuse_as_too_large(response);
    if (!is_whole)
      return refuse_and_close(
          response, 408, fmt::format("the body was cut short, or {}; send it again", slowness()));
    Connections::note_body_read();
    answer(request, body, response);
  }

 private:
  Query query_of(const Request& request, std::string_view body) const {
    constexpr std::string_view prefix = "/v1/";
    Query query{request.path.starts_with(prefix) ? request.path.substr(prefix.size())
                                                 : request.path};
    if (std::ranges::count(service_.endpoints, query.endpoint, &Endpoint::name) == 0) {
      std::vector<std::string> names;
      for (const Endpoint& endpoint : service_.endpoints) names.push_back(endpoint.name);
      throw Refusal(404, fmt::format("'{}' is no command of this server; it has {}", query.endpoint,
                                     join(names, ", ")));
    }
    add_from_target(request.target, query);
    if (!body.empty()) add_from_json(body, query);
    return query;
  }

  const Service& service_;
  const Settings& settings_;
  Turns turns_;
};

void set_limits(httplib::Server& http) {
  // Each thread would otherwise set 64 MB of addresses aside for a heap of its own.
  if (!std::isinf(address_space_left())) mallopt(M_ARENA_MAX, 1);
  http.set_tcp_nodelay(true);
  http.set_payload_max_length(largest_body);
  http.set_default_headers({{"X-Content-Type-Options", "nosniff"},
                            {"X-Frame-Options", "DENY"},
                            {"Cache-Control", "no-store"}});
}

/// Returns the port.
int bind(Connections& http, const Settings& settings) {
  // The library's own choice would let a second server share the port in silence.
  http.set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  errno = 0;
  const int port = settings.port == 0 ? http.bind_to_any_port(settings.host)
                   : http.bind_to_port(settings.host, settings.port) ? settings.port
                                                                     : -1;
  // Its queue of 5 would make clients that connect together wait a second.
  if (port < 0 || listen(http.listener(), SOMAXCONN) != 0 ||
      fcntl(http.listener(), F_SETFL, O_NONBLOCK) != 0)
    fail("cannot listen on {} port {}: {}; choose another --port or --host", settings.host,
         settings.port, errno != 0 ? std::strerror(errno) : "no such address");
  return port;
}

}  // namespace

void serve(const Service& service, const Settings& settings,
           const std::function<void(const std::string&)>& listening) {
  Answerer answerer(service, settings);
  const std::string description = describe(service);
  Connections http;
  set_limits(http);
  http.set_pre_routing_handler([&](const Request& request, Response& response) {
    return screen(request, response, settings);
  });
  http.set_error_handler(httplib::Server::HandlerWithResponse(explain));
  http.Get("/", [&](const Request&, Response& response) {
    response.set_content(service.page, "text/html; charset=utf-8");
  });
  http.Get("(/v1)?/health", [&](const Request&, Response& response) {
    const Health health = service.health();
    if (!health.is_sound) response.status = unavailable;
    response.set_content(health.json, json_type);
  });
  http.Get("(/v1)?/openapi.json", [&](const Request&, Response& response) {
    response.set_content(description, json_type);
  });
  // A pattern without a bound would take stack for every letter.
  const std::string command = "/v1/[^/]{1,64}";
  http.Get(command, [&](const Request& request, Response& response) {
    answerer.answer(request, "", response);
  });
  http.Post(command,
            [&](const Request& request, Response& response, const httplib::ContentReader& read) {
              answerer.read_and_answer(request, response, read);
            });

  const int port = bind(http, settings);
  for (const int signal : {SIGTERM, SIGINT})
    std::signal(signal, [](int /*signal*/) { is_asked_to_end = true; });
  const bool is_ipv6 = settings.host.find(':') != std::string::npos;
  listening(
      fmt::format("http://{}:{}/", is_ipv6 ? "[" + settings.host + "]" : settings.host, port));
  http.run(is_asked_to_end);
}

}  // namespace blendspace::server
