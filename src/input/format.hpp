#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/lines.hpp"
#include "input/sink.hpp"
#include "model/description.hpp"
#include "recipe/reading.hpp"

/// A format is a file in formats/ and a line in formats/formats.def.
namespace blendspace::input {

/// The relation of edges that have none.
inline constexpr std::string_view unnamed_relation = "linked";

/// Makes ids for rows and documents that have only a number.
struct Numbering {
  std::string id(Index number) const { return prefix + std::to_string(after + number); }

  /// `FILE:`, where several files number their own.
  std::string prefix;
  /// The last number that the source has used already.
  Index after = 0;
};

/// A Turtle file that seemed to have a statement a line turns out to need reading from its start.
class NeedsWholeFile : public InputError {
 public:
  using InputError::InputError;
};

/// One file, about to be read.
struct Opening {
  const Head& head;
  const recipe::Reading& reading;
  Numbering numbering;
  /// The file's path below the folder that was given.
  std::string short_name;
  /// Whether the caller is ready for `NeedsWholeFile`.
  bool may_share_turtle = false;
  /// The file's name, with as many of its folders as tell it from the source's other files.
  std::string name = {};

  /// What --first-row says, or a frame itself.
  std::optional<bool> has_header() const {
    if (head.frame != nullptr) return !head.frame->headings.empty();
    if (reading.first_row == recipe::FirstRow::automatic) return std::nullopt;
    return reading.first_row == recipe::FirstRow::header;
  }
};

/// Reads one file, or a share of its lines.
class Parser {
 public:
  virtual ~Parser() = default;

  /// Called for the lines past the preamble. `number` counts from 1, and is 0 unless
  /// `rules.numbered`.
  /// @throws BadLine
  virtual void parse(std::string_view /*line*/, Index /*number*/, Sink& /*sink*/) {}
  /// Called in their place for each row of a frame.
  /// @throws BadLine
  virtual void parse_row(const Frame& /*frame*/, Index /*row*/, Sink& /*sink*/) {}
  /// Called after them. A format that is not read by lines does all its work here.
  virtual void finish(Share /*share*/, Sink& /*sink*/) {}

  model::Content content = model::Content::assertions;
  bool by_lines = true;
  /// Whether documents come as text, and not as counts.
  bool has_text = false;
  Index preamble = 0;
  LineRules rules;
  /// What a header promises, so that a file which was cut short is noticed; -1 for nothing.
  Index declared_records = -1;
  Index declared_rows = 0;
  Index declared_columns = 0;
  /// Whether rows or documents get their ids from `Opening::numbering`.
  bool numbers_items = false;
  /// How the file is taken, in words: its separator, header and columns, where it has such.
  std::string layout;
  /// Of a delimited file: whether it has a header, and whether that alone explains its columns.
  enum class Header {
    not_applicable,
    none,
    usual_order,
    own_order
  } header = Header::not_applicable;
  /// Doubts about what was guessed.
  std::vector<std::string> warnings;
  /// For a long `finish`: told of the file's bytes that are done, and false if it should stop.
  std::function<bool(double)> go_on = [](double) { return true; };
};

/// For a format whose parts depend on each other, so that one rank reads all of a file.
class WholeFileParser : public Parser {
 public:
  explicit WholeFileParser(const Opening& opening) : path(opening.head.path) {
    by_lines = false;
    layout = "read whole by one rank";
  }
  void finish(Share share, Sink& sink) final {
    if (share.index == 0) read(sink);
  }

 protected:
  virtual void read(Sink& sink) = 0;

  std::string path;
};

struct Format {
  /// As --format spells it, and then other names for it.
  std::string_view names;
  /// Null for a format that must be asked for.
  bool (*recognises)(const Opening&);
  /// @throws InputError if the file's head does not fit.
  std::unique_ptr<Parser> (*open)(const Opening&);

  /// Which of the `file_options` it takes, beside --format and --max-bad-lines.
  std::string_view heeded = {};

  std::string name() const { return std::string(names.substr(0, names.find(' '))); }
};

template <class P>
std::unique_ptr<Parser> make_parser(const Opening& opening) {
  return std::make_unique<P>(opening);
}

/// The format that --format names, or else the first that recognises the file.
const Format& format_of(const Opening& opening);

/// By `Format::name`.
const Format& format_named(std::string_view name);

namespace formats {
#define FORMAT(name) extern const Format name;
#include "input/formats/formats.def"
#undef FORMAT
/// For bridges alone; see `link_kind`.
extern const Format links;
}  // namespace formats

/// The name of an XML file's first element; empty for any other file.
std::string xml_root(const Head& head);

/// Names a format that no reader takes, with a way to convert it, before one can misread it.
/// @throws InputError
void refuse_foreign_format(const Head& head);

// Bridge files. `formats::links` reads each row as an assertion whose relation is one of these
// kinds, and whose weight is negative for a non-match. What a row without a mark means depends on
// all the other rows, which one share of a file does not see.

namespace link_kind {
inline constexpr std::string_view marked = "marked";
/// Its mark's field is empty.
inline constexpr std::string_view blank = "blank";
/// It has just two fields, in a file without a header.
inline constexpr std::string_view bare = "bare";
/// Another column than that of the marks says no.
inline constexpr std::string_view negated = "negated";
/// From a statement such as owl:sameAs, whose ends may stand either way round.
inline constexpr std::string_view stated = "stated";
/// Its line starts with `# `, as a comment does, and as a label may.
inline constexpr std::string_view commented = "commented";
}  // namespace link_kind

/// Whether a file says what is the same by statements, as RDF and SSSOM do, and is no list of
/// pairs.
bool states_mappings(const Head& head);

/// The `curie_map` in the comments that head an SSSOM file: each prefix with its IRI.
std::map<std::string, std::string, std::less<>> curie_map(const Head& head);

}  // namespace blendspace::input
