#include <serd/serd.h>

#include <algorithm>
#include <cstdio>
#include <exception>

#include "core/hash.hpp"
#include "core/strings.hpp"
#include "ingest/format.hpp"
#include "text/labels.hpp"

namespace blendspace::ingest {
namespace {

constexpr std::size_t serd_page = 4096;

std::string_view view_of(const SerdNode& node) {
  return {reinterpret_cast<const char*>(node.buf), node.n_bytes};
}
const std::uint8_t* bytes_in(const char* text) {
  return reinterpret_cast<const std::uint8_t*>(text);
}

/// Turns serd's statements into assertions. A graph's name is ignored.
class RdfParser : public Parser {
 protected:
  RdfParser(const Opening& opening, SerdSyntax syntax)
      : literals_(opening.reading.literals),
        prefixes_(serd_env_new(nullptr), serd_env_free),
        reader_(serd_reader_new(syntax, this, nullptr, on_base, on_prefix, on_statement, nullptr),
                serd_reader_free) {
    serd_reader_set_strict(reader_.get(), true);
    serd_reader_set_error_sink(reader_.get(), on_error, this);
  }

  /// Returns what was wrong, or nothing. `source(to, count)` is as Stream::read.
  std::string read(std::function<std::size_t(char*, std::size_t)> source, Sink& sink) {
    sink_ = &sink;
    source_ = std::move(source);
    complaint_.clear();
    const auto pull = [](void* to, std::size_t /*size*/, std::size_t count, void* data) {
      std::size_t got = 0;
      guarded(data, [&](RdfParser& self) { got = self.source_(static_cast<char*>(to), count); });
      return got;
    };
    const SerdStatus status = serd_reader_read_source(
        reader_.get(), pull, [](void*) { return 0; }, this, bytes_in("input"), serd_page);
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    if (complaint_.empty() && status > SERD_FAILURE)
      complaint_ = reinterpret_cast<const char*>(serd_strerror(status));
    return complaint_;
  }

  SerdReader* reader() const { return reader_.get(); }
  unsigned error_line = 0;

 private:
  template <class Work>
  static SerdStatus guarded(void* data, Work work) {
    auto& self = *static_cast<RdfParser*>(data);
    try {
      if (!self.failure_) work(self);
    } catch (...) {
      self.failure_ = std::current_exception();
    }
    return self.failure_ ? SERD_ERR_UNKNOWN : SERD_SUCCESS;
  }

  static SerdStatus on_base(void* data, const SerdNode* uri) {
    return serd_env_set_base_uri(static_cast<RdfParser*>(data)->prefixes_.get(), uri);
  }
  static SerdStatus on_prefix(void* data, const SerdNode* name, const SerdNode* uri) {
    return serd_env_set_prefix(static_cast<RdfParser*>(data)->prefixes_.get(), name, uri);
  }
  static SerdStatus on_error(void* data, const SerdError* error) {
    return guarded(data, [&](RdfParser& self) {
      if (!self.complaint_.empty()) return;
      std::array<char, 200> message{};
      std::vsnprintf(message.data(), message.size(), error->fmt, *error->args);
      self.complaint_ = text::excerpt(trimmed(message.data()));
      self.error_line = error->line;
    });
  }
  static SerdStatus on_statement(void* data, SerdStatementFlags /*flags*/,
                                 const SerdNode* /*graph*/, const SerdNode* subject,
                                 const SerdNode* predicate, const SerdNode* object,
                                 const SerdNode* datatype, const SerdNode* language) {
    return guarded(data, [&](RdfParser& self) {
      const bool is_text = datatype == nullptr || self.label_of(*datatype).ends_with("#string");
      if (object->type == SERD_LITERAL && self.literals_ != recipe::Literals::keep &&
          (!is_text || self.literals_ == recipe::Literals::drop)) {
        return self.sink_->filtered();
      }
      self.sink_->assertion(self.label_of(*subject), self.label_of(*predicate),
                            self.label_of(*object), 1,
                            language != nullptr ? view_of(*language) : "");
    });
  }

  std::string label_of(const SerdNode& node) const {
    std::string written(view_of(node));
    if (node.type == SERD_BLANK) return "_:" + written;
    if (node.type == SERD_LITERAL)
      return text::is_utf8(written) && text::clean_label(written).empty() ? '"' + written + '"'
                                                                          : written;
    if (node.type == SERD_URI && serd_uri_string_has_scheme(node.buf)) return written;
    SerdNode whole = serd_env_expand_node(prefixes_.get(), &node);
    if (whole.buf == nullptr && node.type == SERD_CURIE)
      fail<input::BadLine>("the prefix of '{}' is not declared; add its @prefix line",
                           text::excerpt(written));
    if (whole.buf != nullptr) written = view_of(whole);
    serd_node_free(&whole);
    return written.empty() ? "<>" : written;
  }

  recipe::Literals literals_;
  std::unique_ptr<SerdEnv, void (*)(SerdEnv*)> prefixes_;
  std::unique_ptr<SerdReader, void (*)(SerdReader*)> reader_;
  std::function<std::size_t(char*, std::size_t)> source_;
  Sink* sink_ = nullptr;
  std::string complaint_;
  std::exception_ptr failure_;
};

/// Holds a line's statements back until the whole line has proved sound.
class HeldStatements : public Sink {
 public:
  void assertion(std::string_view start, std::string_view relation, std::string_view end,
                 double /*weight*/, std::string_view language) override {
    held.push_back(
        {std::string(start), std::string(relation), std::string(end), std::string(language)});
  }
  void filtered() override { held.emplace_back(); }
  void cell(std::string_view /*row*/, std::string_view /*column*/, double /*value*/) override {}
  void document(std::string_view /*id*/, std::string_view /*text*/,
                std::span<const std::string> /*categories*/) override {}
  std::vector<std::array<std::string, 4>> held;
};

class NTriplesParser : public RdfParser {
 public:
  explicit NTriplesParser(const Opening& opening)
      : RdfParser(opening, opening.head.extension == ".nt" ? SERD_NTRIPLES : SERD_NQUADS) {}

  void parse(std::string_view line, Index /*number*/, Sink& sink) override {
    line = trimmed(line);
    if (line.empty() || line.front() == '#') return;
    statements_.held.clear();
    line_.assign(line).push_back('\n');
    std::size_t given = 0;
    std::string complaint = read(
        [&](char* to, std::size_t count) {
          const std::size_t copied = line_.copy(to, count, given);
          given += copied;
          return copied;
        },
        statements_);
    if (complaint.empty() && statements_.held.empty()) complaint = "no statement";
    if (!complaint.empty())
      fail<input::BadLine>("not a valid RDF statement ({}); correct the line", complaint);
    for (const auto& [start, relation, end, language] : statements_.held)
      relation.empty() ? sink.filtered() : sink.assertion(start, relation, end, 1, language);
  }

 private:
  HeldStatements statements_;
  std::string line_;
};

/// Turtle's statements depend on all that came before, so one rank reads the file.
class TurtleParser : public RdfParser {
 public:
  explicit TurtleParser(const Opening& opening)
      : RdfParser(opening, opening.head.extension == ".trig" ? SERD_TRIG : SERD_TURTLE),
        path_(opening.head.path) {
    by_lines = false;
    // Each file numbers its unnamed nodes from 1.
    serd_reader_add_blank_prefix(
        reader(),
        bytes_in(fmt::format("{:08x}", hash(join(opening.head.lines, "\n")) >> 32).c_str()));
  }

  void finish(input::Share share, Sink& sink) override {
    if (share.index != 0) return;
    const std::unique_ptr<input::Stream> stream = input::open_stream(path_);
    Index line = 1;
    Index depth = 0;
    try {
      const std::string complaint = read(
          [&](char* to, std::size_t count) {
            const std::string_view got(to, stream->read(to, count));
            line += std::ranges::count(got, '\n');
            // serd descends by recursion. Brackets in strings seldom pile up, and a line that ends
            // a statement clears them.
            for (std::size_t i = 0; i < got.size(); ++i) {
              depth = got[i] == '\n' && i > 0 && got[i - 1] == '.'
                          ? 0
                          : std::max<Index>(0, depth + (got[i] == '[' || got[i] == '(') -
                                                   (got[i] == ']' || got[i] == ')'));
              if (depth > deepest)
                fail<input::BadLine>(
                    "brackets are nested over {} deep, which is the limit; convert the file to "
                    "N-Triples",
                    deepest);
            }
            return got.size();
          },
          sink);
      if (!complaint.empty())
        fail("{}:{}: not valid Turtle ({}); correct it, since Turtle cannot be read past a fault",
             path_, error_line, complaint);
    } catch (const input::BadLine& bad) {
      fail("{}:{} or shortly before: {}", path_, line, bad.what());
    }
  }

 private:
  static constexpr Index deepest = 2000;
  std::string path_;
};

bool is_ntriples(const Opening& opening) {
  const std::string_view first = opening.head.first_content();
  return opening.head.extension == ".nt" || opening.head.extension == ".nq" ||
         ((first.starts_with('<') || first.starts_with("_:")) && first.ends_with('.') &&
          first.find('>') != std::string_view::npos);
}

bool is_turtle(const Opening& opening) {
  const std::string_view first = opening.head.first_content();
  return opening.head.extension == ".ttl" || opening.head.extension == ".trig" ||
         first.starts_with("@prefix ") || first.starts_with("@base ") ||
         first.starts_with("PREFIX ");
}

}  // namespace

const Format formats::ntriples{"ntriples nquads nt nq", is_ntriples, make_parser<NTriplesParser>};
const Format formats::turtle{"turtle ttl", is_turtle, make_parser<TurtleParser>};

}  // namespace blendspace::ingest
