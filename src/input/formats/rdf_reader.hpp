#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "input/sink.hpp"
#include "recipe/reading.hpp"

namespace blendspace::input {

enum class RdfSyntax { ntriples, nquads, turtle, trig };

/// Turns the statements that serd parses into a sink's. A graph's name is ignored.
class RdfReader {
 public:
  RdfReader(RdfSyntax syntax, recipe::Literals literals, const std::string& blank_prefix = "");
  ~RdfReader();

  /// Each returns what was wrong, or nothing. `source(to, count)` is as `Stream::read`.
  std::string read(std::function<std::size_t(char*, std::size_t)> source, Sink& sink);
  std::string read_line(std::string_view line, Sink& sink);

  unsigned error_line() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// serd descends into Turtle's brackets by recursion, so their depth is watched ahead of it. That
/// takes a small lexer, since a bracket in an IRI, a comment or a string is only text.
class Nesting {
 public:
  static constexpr Index deepest = 2000;

  /// Takes the next bytes of the file. False once the brackets are too deep.
  bool is_shallow(std::string_view bytes);

 private:
  /// After `opening_quotes`, the next byte shows whether a string is short, empty or long.
  enum class Within { syntax, iri, comment, opening_quotes, string, long_string };
  /// Gives where the byte after `next` stands.
  Within step(Within now, char next);

  Within within_ = Within::syntax;
  Index depth_ = 0;
  bool is_escaped_ = false;
  /// Which quote opened the string, and how many of it have just come in a row.
  char quote_ = 0;
  int quotes_ = 0;
};

}  // namespace blendspace::input
