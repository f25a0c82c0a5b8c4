#include <httplib.h>
#include <nlohmann/json.hpp>

#include <atomic>
#include <csignal>
#include <thread>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/strings.hpp"
#include "server/description.hpp"
#include "server/query.hpp"
#include "server/turns.hpp"

namespace blendspace::server {
namespace {

using httplib::Request;
using httplib::Response;
using Handling = httplib::Server::HandlerResponse;

/// Each holds a thread while it is open. More wait to be taken up.
constexpr std::size_t most_connections = 256;
constexpr std::size_t requests_per_connection = 10'000;
/// An idle connection is closed after this, so that it cannot hold up the server's end.
constexpr time_t idle_seconds = 2;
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

Handling screen(const Request& request, Response& response, const Settings& settings) {
  if (!is_allowed_host(request.get_header_value("Host"), settings)) {
    refuse_and_close(response, 403,
                     "the Host header does not name this server; use its address, or start it with "
                     "--allow-host NAME");
  } else if (request.method != "GET" && request.method != "HEAD" && request.method != "POST") {
    refuse_and_close(response, 405, "the server is read-only; use GET or POST");
    response.set_header("Allow", "GET, HEAD, POST");
  } else if (parse_number(request.get_header_value("Content-Length")).value_or(0) > largest_body) {
    refuse_as_too_large(response);
  } else {
    return Handling::Unhandled;
  }
  return Handling::Handled;
}

/// Words for what the library refuses by itself.
Handling explain(const Request& /*request*/, Response& response) {
  if (!response.body.empty()) return Handling::Unhandled;
  if (response.status == 404) {
    refuse(response, 404, "there is nothing at this address; /openapi.json lists what there is");
  } else if (response.status == 414) {
    refuse_and_close(response, 414, "the address is too long; send the query as JSON, by POST");
  } else {
    refuse_and_close(
        response, response.status,
        fmt::format("the request is malformed, or paused for more than {} s; send it again",
                    longest_pause.count()));
  }
  return Handling::Handled;
}

class Answerer {
 public:
  Answerer(const Service& service, const Settings& settings)
      : service_(service), settings_(settings), turns_(2 * available_cores()) {}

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
    const bool has_body =
        request.has_header("Content-Length") || request.has_header("Transfer-Encoding");
    const bool is_whole = !has_body || read([&](const char* bytes, std::size_t count) {
      return body.append(bytes, count).size() <= largest_body;
    });
    if (body.size() > largest_body) return refuse_as_too_large(response);
    if (!is_whole)
      return refuse_and_close(
          response, 408,
          fmt::format("the body was cut short, or paused for more than {} s; send it again",
                      longest_pause.count()));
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
  http.new_task_queue = [] { return new httplib::ThreadPool(most_connections); };
  http.set_tcp_nodelay(true);
  http.set_keep_alive_max_count(requests_per_connection);
  http.set_keep_alive_timeout(idle_seconds);
  http.set_read_timeout(longest_pause.count());
  http.set_write_timeout(longest_pause.count());
  http.set_payload_max_length(largest_body);
  http.set_default_headers({{"X-Content-Type-Options", "nosniff"},
                            {"X-Frame-Options", "DENY"},
                            {"Cache-Control", "no-store"}});
}

/// Returns the port.
int bind(httplib::Server& http, const Settings& settings) {
  auto descriptor = std::make_shared<int>(-1);
  // The library's own choice would let a second server share the port in silence.
  http.set_socket_options([descriptor](int socket) {
    const int yes = 1;
    setsockopt(*descriptor = socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  errno = 0;
  const int port = settings.port == 0 ? http.bind_to_any_port(settings.host)
                   : http.bind_to_port(settings.host, settings.port) ? settings.port
                                                                     : -1;
  // Its queue of 5 would make clients that connect together wait a second.
  if (port < 0 || listen(*descriptor, SOMAXCONN) != 0)
    fail("cannot listen on {} port {}: {}; choose another --port or --host", settings.host,
         settings.port, errno != 0 ? std::strerror(errno) : "no such address");
  return port;
}

}  // namespace

void serve(const Service& service, const Settings& settings,
           const std::function<void(const std::string&)>& listening) {
  Answerer answerer(service, settings);
  const std::string description = describe(service);
  httplib::Server http;
  set_limits(http);
  http.set_pre_routing_handler([&](const Request& request, Response& response) {
    return screen(request, response, settings);
  });
  http.set_error_handler(httplib::Server::HandlerWithResponse(explain));
  http.Get("/", [&](const Request&, Response& response) {
    response.set_content(service.page, "text/html; charset=utf-8");
  });
  http.Get("(/v1)?/health", [&](const Request&, Response& response) {
    response.set_content(service.health(), json_type);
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
  const std::jthread watcher([&](const std::stop_token& ended) {
    while (!ended.stop_requested() && !(is_asked_to_end && http.is_running()))
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    if (!ended.stop_requested()) http.stop();
  });
  if (!http.listen_after_bind() && !is_asked_to_end)
    fail("cannot take connections any more: {}; start the server again", std::strerror(errno));
}

}  // namespace blendspace::server
