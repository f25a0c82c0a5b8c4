#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "blendspace/blendspace.hpp"
#include "commands/command.hpp"
#include "commands/ranks.hpp"
#include "input/frame.hpp"

namespace blendspace::commands {

/// How a caller writes an argument's name, for messages.
using Speller = std::string (*)(const std::string& name);
inline std::string as_flag(const std::string& name) { return "--" + name; }

/// Who gets the answer: a program, as from --json; a table under --header; a pipe; or a person.
enum class Form { data, header, pipe, terminal };

/// One call of a command. Its values have the types that the command describes.
class Request {
 public:
  explicit Request(const Command& command, Speller spelling = as_flag)
      : command_(&command), spelling_(spelling) {}

  /// Replaces the argument's values. Text is parsed, and empty text sets a flag.
  /// @throws UsageError for a value that does not fit.
  void set(const Argument& argument, std::vector<Scalar> values);

  /// Whether it was given, and not as false.
  bool has(const std::string& name) const;
  /// The last value that was given, or else the usual one.
  std::optional<Index> integer(const std::string& name) const { return last<Index>(name); }
  std::optional<double> real(const std::string& name) const { return last<double>(name); }
  std::string text(const std::string& name) const { return last<std::string>(name).value_or(""); }
  Index top() const { return integer("top").value(); }
  /// All that were given, of whatever type.
  std::vector<std::string> texts(const std::string& name) const;

  /// @throws UsageError if there are more.
  void allow_words(std::size_t most) const;
  std::string spelled(const std::string& name) const { return spelling_(name); }

  const Command& command() const { return *command_; }
  /// Opens `model_path` at the first call, unless the caller has given `opened`.
  const Model& stored_model() const;
  /// The same, with what --given and --given-text bring, and held to the filter.
  const Model& model() const;
  /// Whether that is another than the stored one.
  bool has_own_model() const { return has_any(given_flags) || has_any(filter_flags); }
  AnswerFilter filter() const;
  bool is_for_data() const { return form == Form::data; }
  bool has_header() const { return form == Form::header; }
  /// Whether it is printed without fixed columns.
  bool is_for_text() const { return form == Form::pipe || form == Form::terminal; }

  std::string model_path;
  mutable std::shared_ptr<const Model> opened;
  /// The tables in memory that its arguments name.
  std::vector<std::shared_ptr<const input::Frame>> frames;
  /// The arguments that have no name, after the model.
  std::vector<std::string> words;
  Form form = Form::data;
  const Ranks* ranks = &this_process;

 private:
  static constexpr std::array given_flags{"given", "given-text"};
  static constexpr std::array filter_flags{"among", "type", "prefix"};
  bool has_any(std::span<const char* const> names) const;

  template <class T>
  std::optional<T> last(const std::string& name) const {
    if (const auto found = given_.find(name); found != given_.end())
      return std::get<T>(found->second.back());
    const Argument* argument = command_->argument(name);
    if (argument == nullptr || !argument->usual) return std::nullopt;
    return std::get<T>(argument->usual.value());
  }

  Scalar typed(const Argument& argument, const Scalar& value) const;

  const Command* command_;
  Speller spelling_;
  mutable std::shared_ptr<const Model> with_given_;
  mutable std::shared_ptr<const Model> with_filter_;
  /// No list in it is empty.
  std::map<std::string, std::vector<Scalar>> given_;
};

}  // namespace blendspace::commands
