#include <algorithm>

#include "core/hash.hpp"
#include "core/strings.hpp"
#include "input/format.hpp"
#include "input/formats/rdf.hpp"

namespace blendspace::input {
namespace {

/// Whether a line has the outline of a statement that needs no other line: IRIs written out, and a
/// full stop. Turtle renames blank nodes file by file, so it has none.
bool stands_alone(std::string_view line) {
  const std::size_t subject_end = line.find('>');
  const std::string_view before_literal = line.substr(0, line.find(" \""));
  return line.starts_with('<') && line.ends_with('.') && subject_end != std::string_view::npos &&
         trimmed(line.substr(subject_end + 1)).starts_with('<') &&
         before_literal.find(" _:") == std::string_view::npos &&
         before_literal.find("\t_:") == std::string_view::npos;
}

/// Freebase writes numbers and truth values bare, as Turtle may. Empty if the line has none.
std::string with_bare_object_quoted(std::string_view line) {
  if (!line.ends_with('.')) return "";
  const std::string_view statement = trimmed(line.substr(0, line.size() - 1));
  const std::string_view object = statement.substr(statement.find_last_of(" \t") + 1);
  const std::string_view type = type_of_bare_literal(object);
  if (type.empty()) return "";
  return fmt::format("{}\"{}\"^^<{}> .", statement.substr(0, statement.size() - object.size()),
                     object, type);
}

/// Holds a line's statements back until the whole line has proved sound.
class HeldStatements : public StatementSink {
 public:
  void statement(const Term& start, std::string_view relation, const Term& end,
                 double /*weight*/) override {
    held.emplace_back(OwnedStatement{OwnedTerm(start), std::string(relation), OwnedTerm(end)});
  }
  void filtered(FilterReason /*why*/) override { held.emplace_back(); }

  void pass_on(Sink& sink) const {
    for (const std::optional<OwnedStatement>& each : held)
      each ? sink.statement(each->start.view(), each->relation, each->end.view(), 1)
           : sink.filtered(FilterReason::literal);
  }

  /// Nothing for a statement that --literals left out.
  std::vector<std::optional<OwnedStatement>> held;
};

/// N-Triples, N-Quads, and Turtle that has a statement a line, as DBpedia's has.
class RdfLineParser : public Parser {
 public:
  explicit RdfLineParser(const Opening& opening, bool is_turtle = false)
      : literals_(opening.reading.literals),
        syntax_(is_turtle || opening.head.extension == ".nt" ? RdfSyntax::ntriples
                                                             : RdfSyntax::nquads),
        is_turtle_(is_turtle),
        path_(opening.head.path) {
    layout = "a statement a line";
  }

  void parse(std::string_view line, Index /*number*/, Sink& sink) override {
    line = trimmed(line);
    if (line.empty() || line.front() == '#') return;
    if (is_turtle_ && !stands_alone(line)) throw NeedsWholeFile(path_);
    const std::string complaint = read(line);
    if (!complaint.empty()) {
      if (is_turtle_ && (line.find("\"\"\"") != std::string_view::npos ||
                         line.find("'''") != std::string_view::npos || is_turtle(line)))
        throw NeedsWholeFile(path_);
      const std::string quoted = with_bare_object_quoted(line);
      if (quoted.empty() || !read(quoted).empty())
        fail<BadLine>("not a valid RDF statement ({}); correct the line", complaint);
    }
    if (!NegativeAssertions::may_have_part(line)) return statements_.pass_on(sink);
    NegativeAssertions own(&sink);
    statements_.pass_on(own);
    for (const std::string& node : own.started()) all_denials().give(node, sink);
  }

 private:
  /// A denial's other lines may lie in any share, so one that meets a denial looks through the
  /// file.
  const NegativeAssertions& all_denials() {
    if (denials_) return denials_.value();
    NegativeAssertions& denials = denials_.emplace(nullptr);
    for_each_line(path_, [&](std::string_view line, Index /*number*/) {
      if (NegativeAssertions::may_have_part(line) && read(trimmed(line)).empty())
        statements_.pass_on(denials);
    });
    return denials;
  }

  std::string read(std::string_view line) {
    // serd before 0.32.8 keeps a little of every line until its reader is freed.
    constexpr Index lines_per_reader = 1000;
    if (lines_read_++ % lines_per_reader == 0 || !reader_) reader_.emplace(syntax_, literals_);
    statements_.held.clear();
    const std::string complaint = reader_->read_line(line, statements_);
    if (!complaint.empty()) reader_.reset();
    return complaint.empty() && statements_.held.empty() ? "no statement" : complaint;
  }

  bool is_turtle(std::string_view line) const {
    HeldStatements ignored;
    try {
      return Nesting().is_shallow(line) &&
             RdfReader(RdfSyntax::turtle, literals_).read_line(line, ignored).empty();
    } catch (const BadLine&) {
      return true;  // It uses a prefix that an earlier line may declare.
    }
  }

  recipe::Literals literals_;
  RdfSyntax syntax_;
  bool is_turtle_;
  std::string path_;
  std::optional<RdfReader> reader_;
  Index lines_read_ = 0;
  HeldStatements statements_;
  std::optional<NegativeAssertions> denials_;
};

/// Turtle's statements depend on all that came before, so one rank reads the file.
class TurtleParser : public WholeFileParser {
 public:
  explicit TurtleParser(const Opening& opening)
      : WholeFileParser(opening),
        // Each file numbers its unnamed nodes from 1.
        reader_(opening.head.extension == ".trig" ? RdfSyntax::trig : RdfSyntax::turtle,
                opening.reading.literals,
                fmt::format("{:08x}", hash(first_lines(opening.head)) >> 32)) {}

  void read(Sink& sink) override {
    const std::unique_ptr<Stream> stream = open_stream(path);
    Index line = 1;
    Nesting nesting;
    bool stopped = false;
    const auto next_page = [&](char* to, std::size_t count) -> std::size_t {
      stopped = stopped || !go_on(static_cast<double>(stream->position()));
      const std::string_view got(to, stopped ? 0 : stream->read(to, count));
      line += std::ranges::count(got, '\n');
      if (!nesting.is_shallow(got))
        fail<BadLine>(
            "brackets are nested over {} deep, which is the limit; convert the file to N-Triples",
            Nesting::deepest);
      return got.size();
    };
    try {
      NegativeAssertions denials(&sink);
      const std::string complaint = reader_.read(next_page, denials);
      denials.give_all(sink);
      if (!complaint.empty() && !stopped)
        fail(
            "{}:{}: not valid Turtle ({}); correct it, since Turtle cannot be read past a fault. "
            "If the file has a statement a line, add --format ntriples",
            path, reader_.error_line(), complaint);
    } catch (const BadLine& bad) {
      fail("{}:{} or shortly before: {}", path, line, bad.what());
    }
  }

 private:
  static std::string first_lines(const Head& head) {
    constexpr std::size_t hashed_lines = 500;
    return join(std::span(head.lines).first(std::min(hashed_lines, head.lines.size())), "\n");
  }

  RdfReader reader_;
};

std::unique_ptr<Parser> open_turtle(const Opening& opening) {
  const bool by_lines = opening.may_share_turtle && opening.head.extension != ".trig" &&
                        std::ranges::all_of(opening.head.lines, [](const std::string& line) {
                          return Head::is_remark(line) || stands_alone(trimmed(line));
                        });
  if (by_lines) return std::make_unique<RdfLineParser>(opening, true);
  return std::make_unique<TurtleParser>(opening);
}

bool is_ntriples(const Opening& opening) {
  const std::string_view first = opening.head.first_content();
  return opening.head.has_extension(".nt .nq") ||
         ((first.starts_with('<') || first.starts_with("_:")) && first.ends_with('.') &&
          first.find('>') != std::string_view::npos);
}

bool is_turtle(const Opening& opening) {
  const std::string_view first = opening.head.first_content();
  return opening.head.has_extension(".ttl .trig") || first.starts_with("@prefix ") ||
         first.starts_with("@base ") || first.starts_with("PREFIX ");
}

}  // namespace

const Format formats::ntriples{"ntriples nquads nt nq", is_ntriples, make_parser<RdfLineParser>};
const Format formats::turtle{"turtle ttl", is_turtle, open_turtle};

}  // namespace blendspace::input
