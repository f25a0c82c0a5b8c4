#pragma once

#include <memory>

#include "ingest/sink.hpp"
#include "input/lines.hpp"
#include "model/description.hpp"
#include "recipe/reading.hpp"

/// A format is a file in formats/ and a line in format.cpp.
namespace blendspace::ingest {

/// One file, about to be read.
struct Opening {
  const input::Head& head;
  const recipe::Reading& reading;
  /// What goes before a line's number to make an id, where a build has several such files.
  std::string id_prefix;
  /// The file's path below the folder that was given.
  std::string short_name;
};

/// Reads one file, or a share of its lines.
class Parser {
 public:
  virtual ~Parser() = default;

  /// Called for the lines past the preamble. `number` counts from 1, and is 0 unless
  /// `rules.numbered`.
  /// @throws input::BadLine
  virtual void parse(std::string_view /*line*/, Index /*number*/, Sink& /*sink*/) {}
  /// Called after them. A format that is not read by lines does all its work here.
  virtual void finish(input::Share /*share*/, Sink& /*sink*/) {}

  model::Content content = model::Content::assertions;
  bool by_lines = true;
  /// Whether documents come as text, and not as counts.
  bool has_text = false;
  Index preamble = 0;
  input::LineRules rules;
  /// What a header promises, so that a file which was cut short is noticed; -1 for nothing.
  Index declared_records = -1;
  Index declared_rows = 0;
  Index declared_columns = 0;
  /// A doubt about the format that was guessed.
  std::string warning;
};

struct Format {
  /// As --format spells it, and then other names for it.
  std::string_view names;
  /// Null for a format that must be asked for.
  bool (*recognises)(const Opening&);
  /// @throws InputError if the file's head does not fit.
  std::unique_ptr<Parser> (*open)(const Opening&);

  std::string name() const { return std::string(names.substr(0, names.find(' '))); }
};

template <class P>
std::unique_ptr<Parser> make_parser(const Opening& opening) {
  return std::make_unique<P>(opening);
}

/// The format that --format names, or else the first that recognises the file.
const Format& format_of(const Opening& opening);

namespace formats {
extern const Format wordnet, matrix_market, json_lines, conceptnet, turtle, ntriples, uci, lda_c,
    documents, cells, table, triples, lines, files;
}  // namespace formats

}  // namespace blendspace::ingest
