#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "commands/id_columns.hpp"
#include "commands/request.hpp"

namespace blendspace::commands {

template <class Result>
struct Column;

/// The one description of a list: the keys of its JSON, the columns of its table and its DataFrame.
template <class Result>
using Columns = std::vector<Column<Result>>;

template <class Result>
Value row_of(const Result& result, const Columns<Result>& columns) {
  Value row = Value::object();
  // To grow, an object would copy its members.
  row.get_ref<Value::object_t&>().reserve(columns.size());
  for (const Column<Result>& column : columns) {
    if (!column.is_shown) continue;
    Value cell = column.get(result);
    if (!cell.is_discarded() && !(column.omits_empty && cell.empty()))
      row[column.name] = std::move(cell);
  }
  return row;
}

template <class Result>
std::vector<Value> rows_of(const std::vector<Result>& results, const Columns<Result>& columns) {
  std::vector<Value> rows;
  rows.reserve(results.size());
  for (const Result& result : results) rows.push_back(row_of(result, columns));
  return rows;
}

template <class Result>
Results results_of(Answer<Result> answer, const Columns<Result>& columns) {
  return {rows_of(answer.results, columns), std::move(answer.warnings), std::move(answer.error)};
}

template <class Result>
ColumnNames headings_of(const Columns<Result>& columns) {
  ColumnNames headings;
  for (const Column<Result>& column : columns) {
    if (!column.is_shown) continue;
    if (column.inner.empty()) headings.push_back(column.name);
    for (const std::string& inner : column.inner) headings.push_back(column.name + "." + inner);
  }
  return headings;
}

template <class Result>
struct Column {
  /// `read` is a member or a function of a result. A row lacks the column where that gives an
  /// empty optional.
  template <class Read>
  Column(const char* key, Read read, bool shown = true)
      : name(key),
        get([read](const Result& result) { return cell_of(std::invoke(read, result)); }),
        is_shown(shown) {}

  /// A list within each row, with columns of its own.
  template <class Read, class Inner>
  Column(const char* key, Read read, Columns<Inner> columns, bool shown = true)
      : name(key), inner(headings_of(columns)), is_shown(shown) {
    get = [read, own = std::move(columns)](const Result& result) {
      Value list = Value::array();
      list.get_ref<Value::array_t&>() = rows_of(std::invoke(read, result), own);
      return list;
    };
  }

  /// The same, but a row lacks it where its list is empty.
  Column unless_empty(bool applies = true) && {
    omits_empty = applies;
    return std::move(*this);
  }

  std::string name;
  std::function<Value(const Result&)> get;
  ColumnNames inner;
  bool is_shown;
  bool omits_empty = false;

 private:
  template <class T>
  static Value cell_of(const T& value) {
    return Value(value);
  }
  template <class T>
  static Value cell_of(const std::optional<T>& value) {
    return value ? Value(*value) : Value(Value::value_t::discarded);
  }
};

/// The start, relation and end of a result, and then `more`.
template <class Result>
Columns<Result> triple_and(Columns<Result> more) {
  more.insert(more.begin(),
              {{"start", &Result::start}, {"relation", &Result::relation}, {"end", &Result::end}});
  return more;
}

inline Columns<Match> scores_by(const char* key) {
  return {{key, &Match::label}, {"score", &Match::score}};
}

/// Runs a question by itself.
void answer(const Request& request, Reply& reply);

/// For a batch, which goes on after a question that fails, unless that shows the model's damage.
Results results_or_error(const std::function<Results()>& ask);
/// Of questions that have one command and one model.
std::vector<Results> ask_all(std::span<const Request> requests);

inline const Argument evidence_argument =
    arg::text("evidence", "all|factors|graph",
              "what a prediction may use; factors is the stored vectors alone", "all");

/// `Request::model` takes these two up.
inline const Argument given_argument =
    arg::rows("given", "assertions that hold for this command alone, and may name new concepts");
inline const Argument given_text_argument =
    arg::rows("given-text", "descriptions, as rows of label and text, that hold likewise");

/// Adds --among, --type and --prefix, which `Request::model` takes up too.
Command with_filters(Command command);

/// The columns of a list of reasons.
Columns<Reason> evidence_columns(const Request& request);
/// One line: the assertions with their sources, and the rule that they meet.
std::string in_words(const Reason& reason);

inline Columns<Match> labels_and_scores(const Request& /*request*/) { return scores_by("label"); }

/// Completes a command that gives a list from a model and some words. It gains --top, --batch and
/// --header, and is served over HTTP. known.cpp in asking/ is the smallest example. To work on the
/// model itself, `ask` may return `request.model().state().answer(work)`, where `work` takes a
/// query::Session and gives a vector of results; see api/asking/state.hpp.
template <class Result>
Command question(Command command, Answer<Result> (*ask)(const Request&),
                 Columns<Result> (*columns)(const Request&)) {
  constexpr Index usual_results = 10;
  command.arguments.push_back(arg::integer("top", "how many results", usual_results));
  command.arguments.push_back(ids_argument);
  command.takes = Takes::words;
  command.launch = Launch::for_batch;
  command.is_served = true;
  if (!command.run) command.run = answer;
  command.ask = [=](const Request& request) {
    return with_ids(request, results_of(ask(request), columns(request)));
  };
  command.headings = [=](const Request& request) {
    return with_ids(request, headings_of(columns(request)));
  };
  return command;
}

}  // namespace blendspace::commands
