#include <pybind11/stl.h>

#include <algorithm>
#include <cmath>

#include "commands/question.hpp"
#include "core/log.hpp"
#include "python/native/calls.hpp"

namespace blendspace::python {
namespace {

using commands::Value;
/// By the arguments' own names.
using KeywordValues = std::map<std::string, std::vector<commands::Scalar>>;

std::string keyword_of(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name == "in" || name == "not" || name == "from" ? name + "_" : name;
}

std::string as_keyword(const std::string& name) { return "'" + keyword_of(name) + "'"; }

py::str decoded(const std::string& text) {
  PyObject* made = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace");
  if (made == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(made);
}

py::object object_of(const Value& value) {
  if (value.is_string()) return decoded(value.get_ref<const std::string&>());
  if (value.is_boolean()) return py::bool_(value.get<bool>());
  if (value.is_number_unsigned()) return py::int_(value.get<std::uint64_t>());
  if (value.is_number_integer()) return py::int_(value.get<std::int64_t>());
  if (value.is_array()) {
    py::list list;
    for (const Value& each : value) list.append(object_of(each));
    return list;
  }
  if (value.is_object()) {
    py::dict members;
    for (const auto& member : value.items())
      members[decoded(member.key())] = object_of(member.value());
    return members;
  }
  // As in the program's JSON, which has no infinity.
  if (value.is_null() || !std::isfinite(value.get<double>())) return py::none();
  return py::float_(value.get<double>());
}

/// A list for each column, with NaN where a row lacks it. Without rows, `headings` names them.
py::dict columns_of(const std::vector<Value>& rows, const commands::ColumnNames& headings) {
  py::dict columns;
  if (rows.empty()) {
    for (const std::string& name : headings)
      columns[decoded(name.substr(0, name.find('.')))] = py::list();
  }
  std::map<std::string, py::list> lists;
  for (std::size_t r = 0; r < rows.size(); ++r) {
    for (const auto& cell : rows[r].items()) {
      const auto [column, is_new] = lists.try_emplace(cell.key());
      if (is_new) {
        const py::float_ missing(std::nan(""));
        for (std::size_t i = 0; i < rows.size(); ++i) column->second.append(missing);
        columns[decoded(cell.key())] = column->second;
      }
      column->second[r] = object_of(cell.value());
    }
  }
  return columns;
}

py::object descriptions() {
  constexpr std::array takes{"nothing", "words", "files", "sources"};
  constexpr std::array types{"flag", "integer", "real", "text", "list", "file"};
  Value all;
  for (const commands::Command& command : commands::all_commands()) {
    Value keywords = Value::object();
    for (const commands::Argument& each : command.arguments)
      keywords[keyword_of(each.name)] = {{"name", each.name},
                                         {"type", types.at(static_cast<std::size_t>(each.type))},
                                         {"values", each.values},
                                         {"help", each.help}};
    all[command.name] = {{"summary", command.summary},
                         {"takes_model", command.takes_model()},
                         {"takes", takes.at(static_cast<std::size_t>(command.takes))},
                         {"on_ranks", command.launch == commands::Launch::always},
                         {"keywords", keywords}};
  }
  return object_of(all);
}

/// Collective. Gives every rank the reply that the first has, but for its warnings.
void share(const commands::Ranks& ranks, commands::Reply& reply) {
  if (ranks.size() == 1) return;
  const Value parts = commands::unpacked(
      ranks.broadcast(commands::packed(Value::array({reply.rows, reply.record}))));
  reply.rows.assign(parts[0].begin(), parts[0].end());
  reply.record = parts[1];
  if (ranks.rank() != 0) reply.warnings.clear();
}

void run_on_ranks(commands::Request request, std::optional<int> communicator,
                  commands::Reply& reply) {
  const auto lock = lock_mpi();
  const std::unique_ptr<commands::Ranks> ranks = commands::borrow_ranks(communicator);
  request.ranks = ranks.get();
  commands::run(request, reply);
  share(*ranks, reply);
}

/// A row for each query, and a record of all their errors and warnings.
void ask_each(commands::Request request, const std::vector<Words>& queries,
              commands::Reply& reply) {
  reply.record = {{"errors", Value::array()}, {"warnings", Value::array()}};
  Progress progress("asking");
  for (const Words& query : queries) {
    progress.update(static_cast<double>(reply.rows.size()), static_cast<double>(queries.size()));
    request.words = query;
    commands::Results found =
        commands::results_or_error([&] { return request.command().ask(request); });
    reply.rows.push_back(found.rows.empty() ? Value::object() : std::move(found.rows.front()));
    if (found.error) reply.record["errors"].push_back(*found.error);
    for (const std::string& warning : found.warnings) reply.record["warnings"].push_back(warning);
  }
}

py::tuple run_command(const std::string& name, std::shared_ptr<Model> model, std::string model_path,
                      Words words, const KeywordValues& given,
                      const std::optional<std::vector<Words>>& queries,
                      std::optional<int> communicator, const py::object& watcher) {
  commands::Request request(commands::command_named(name), as_keyword);
  request.opened = std::move(model);
  request.model_path = std::move(model_path);
  request.words = std::move(words);
  for (const commands::Argument& argument : request.command().arguments) {
    if (given.contains(argument.name)) request.set(argument, given.at(argument.name));
  }
  commands::Reply reply;
  run_unlocked(watcher, [&] {
    if (queries) return ask_each(request, *queries, reply);
    const bool needs_ranks = request.command().launch == commands::Launch::always;
    needs_ranks ? run_on_ranks(request, communicator, reply) : commands::run(request, reply);
    for (const std::string& warning : reply.warnings) log::warn(warning);
  });
  return py::make_tuple(columns_of(reply.rows, reply.headings), object_of(reply.record));
}

}  // namespace

void bind_commands(py::module_& module) {
  module.attr("commands") = descriptions();
  module.def("run", run_command);
}

}  // namespace blendspace::python
