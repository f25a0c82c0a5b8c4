#ifdef BLENDSPACE_HAS_RAPTOR
#include <libxml/parser.h>
#include <raptor2.h>
#endif

#include <algorithm>
#include <mutex>

#include "core/hash.hpp"
#include "core/strings.hpp"
#include "input/format.hpp"
#include "input/formats/rdf.hpp"
#include "text/labels.hpp"

namespace blendspace::input {
namespace {

#ifdef BLENDSPACE_HAS_RAPTOR

/// Raptor needs a base. What it resolves against this one is made relative again, as in Turtle.
constexpr std::string_view no_folder = "blendspace://no-base/";
constexpr std::string_view no_base = "blendspace://no-base/document";

/// While one lives, libxml2 can open no file and no address. Raptor's own options do not cover the
/// parameter entities of a DTD. libxml2 has one loader for the whole process.
class SealedXml {
 public:
  SealedXml() : lock_(mutex), earlier_(xmlGetExternalEntityLoader()) {
    xmlSetExternalEntityLoader(
        [](const char*, const char*, xmlParserCtxtPtr) -> xmlParserInputPtr { return nullptr; });
  }
  SealedXml(const SealedXml&) = delete;
  SealedXml& operator=(const SealedXml&) = delete;
  ~SealedXml() { xmlSetExternalEntityLoader(earlier_); }

 private:
  static inline std::mutex mutex;
  std::scoped_lock<std::mutex> lock_;
  xmlExternalEntityLoader earlier_;
};

std::string_view iri_of(raptor_uri* uri) {
  std::size_t length = 0;
  const unsigned char* bytes = raptor_uri_as_counted_string(uri, &length);
  std::string_view iri(reinterpret_cast<const char*>(bytes), length);
  for (const std::string_view base : {no_base, no_folder}) {
    if (iri.starts_with(base)) iri.remove_prefix(base.size());
  }
  return iri.empty() ? "<>" : iri;
}

OwnedTerm term_of(const raptor_term& term) {
  const auto view = [](const unsigned char* bytes, std::size_t length) {
    return std::string_view(reinterpret_cast<const char*>(bytes), length);
  };
  if (term.type == RAPTOR_TERM_TYPE_BLANK) {
    const std::string label =
        fmt::format("_:{}", view(term.value.blank.string, term.value.blank.string_len));
    return OwnedTerm({label, Term::Kind::local_node});
  }
  if (term.type == RAPTOR_TERM_TYPE_LITERAL) {
    const raptor_term_literal_value& literal = term.value.literal;
    return OwnedTerm({view(literal.string, literal.string_len), Term::Kind::literal,
                      view(literal.language, literal.language_len),
                      literal.datatype != nullptr ? iri_of(literal.datatype) : ""});
  }
  const std::string_view iri = iri_of(term.value.uri);
  const bool is_local = iri == "<>" || iri.starts_with('#');
  return OwnedTerm({iri, is_local ? Term::Kind::local_node : Term::Kind::node});
}

/// One pass of Raptor over one file.
class RaptorPass {
 public:
  RaptorPass(std::string path, std::string blank_prefix, recipe::Literals literals, Sink& sink)
      : path_(std::move(path)), literals_(literals), sink_(sink) {
    if (!world_) throw std::bad_alloc();
    raptor_world_set_flag(world_.get(), RAPTOR_WORLD_FLAG_WWW_SKIP_INIT_FINISH, 1);
    raptor_world_set_log_handler(world_.get(), this, on_message);
    raptor_world_set_generate_bnodeid_parameters(world_.get(), blank_prefix.data(), 1);
    parser_.reset(raptor_new_parser(world_.get(), "rdfxml"));
    base_.reset(raptor_new_uri_from_counted_string(
        world_.get(), reinterpret_cast<const unsigned char*>(no_base.data()), no_base.size()));
    if (!parser_ || !base_) fail("cannot start Raptor to read {}; check its installation", path_);
    raptor_parser_set_option(parser_.get(), RAPTOR_OPTION_NO_NET, nullptr, 1);
    raptor_parser_set_option(parser_.get(), RAPTOR_OPTION_NO_FILE, nullptr, 1);
    raptor_parser_set_option(parser_.get(), RAPTOR_OPTION_LOAD_EXTERNAL_ENTITIES, nullptr, 0);
    raptor_parser_set_statement_handler(parser_.get(), this, on_statement);
    check(raptor_parser_parse_start(parser_.get(), base_.get()));
  }

  /// No bytes end the file.
  void take(std::string_view bytes) {
    check(raptor_parser_parse_chunk(parser_.get(),
                                    reinterpret_cast<const unsigned char*>(bytes.data()),
                                    bytes.size(), bytes.empty() ? 1 : 0));
  }

 private:
  void check(int status) {
    if (failure_) std::rethrow_exception(failure_);
    if (status != 0) refuse("it ends too soon");
  }

  std::string place() const {
    const int line = parser_ ? raptor_locator_line(raptor_parser_get_locator(parser_.get())) : 0;
    return line > 0 ? fmt::format("{}:{}", path_, line) : path_;
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    fail("{}: not valid RDF/XML ({}); correct it, or download the file again", place(), cause);
  }

  /// Exceptions cannot cross Raptor.
  template <class Work>
  static void guarded(void* data, Work work) {
    auto& self = *static_cast<RaptorPass*>(data);
    try {
      if (!self.failure_) work(self);
    } catch (...) {
      self.failure_ = std::current_exception();
    }
  }

  static void on_message(void* data, raptor_log_message* message) {
    guarded(data, [&](const RaptorPass& self) {
      if (message->level >= RAPTOR_LOG_LEVEL_ERROR) self.refuse(text::on_one_line(message->text));
    });
  }

  static void on_statement(void* data, raptor_statement* statement) {
    guarded(data, [&](RaptorPass& self) {
      try {
        give_statement(self.sink_, self.literals_, term_of(*statement->subject).view(),
                       term_of(*statement->predicate).text, term_of(*statement->object).view());
      } catch (const BadLine& bad) {
        fail("{}: {}", self.place(), bad.what());
      }
    });
  }

  std::string path_;
  recipe::Literals literals_;
  Sink& sink_;
  std::exception_ptr failure_;
  SealedXml sealed_;
  std::unique_ptr<raptor_world, void (*)(raptor_world*)> world_{raptor_new_world(),
                                                                raptor_free_world};
  std::unique_ptr<raptor_uri, void (*)(raptor_uri*)> base_{nullptr, raptor_free_uri};
  std::unique_ptr<raptor_parser, void (*)(raptor_parser*)> parser_{nullptr, raptor_free_parser};
};

/// Their text would be missing, in silence, since they are never loaded.
void refuse_external_entities(const Head& head) {
  const std::string start = join(head.lines, "\n");
  for (std::size_t at = 0; (at = start.find("<!ENTITY", at)) != std::string::npos; ++at) {
    const std::string_view rest = std::string_view(start).substr(at);
    const std::vector<std::string_view> words =
        words_of(rest.substr(0, rest.find_first_of("\"'>")));
    if (words.size() > 2 && (words.back() == "SYSTEM" || words.back() == "PUBLIC"))
      fail(
          "{}:{}: the entity '{}' stands for another file or address, which is never opened; put "
          "its text in its place",
          head.path, 1 + std::ranges::count(start.substr(0, at), '\n'),
          text::excerpt(words[words.size() - 2]));
  }
}

class RdfXmlParser : public WholeFileParser {
 public:
  explicit RdfXmlParser(const Opening& opening)
      : WholeFileParser(opening),
        // The file may call nodes genid1 and so on itself, as Raptor would call the unnamed ones.
        blank_prefix_(fmt::format("{:08x}b", hash(join(opening.head.lines, "\n")) >> 32)),
        literals_(opening.reading.literals) {
    refuse_external_entities(opening.head);
  }

  void read(Sink& sink) override {
    constexpr std::size_t page_bytes = 64 << 10;
    NegativeAssertions denials(&sink);
    RaptorPass pass(path, blank_prefix_, literals_, denials);
    const std::unique_ptr<Stream> stream = open_stream(path);
    std::string page(page_bytes, '\0');
    for (std::size_t got = 1; got > 0;) {
      if (!go_on(static_cast<double>(stream->position()))) return;
      got = stream->read(page.data(), page.size());
      pass.take({page.data(), got});
    }
    denials.give_all(sink);
  }

 private:
  std::string blank_prefix_;
  recipe::Literals literals_;
};

constexpr auto open_rdf_xml = make_parser<RdfXmlParser>;

#else

std::unique_ptr<Parser> open_rdf_xml(const Opening& opening) {
  fail(
      "{} is RDF/XML, and this program was built without Raptor, which reads it; convert it with "
      "`rdfpipe -i xml -o nt FILE > graph.nt` (rdflib)",
      opening.head.path);
}

#endif

bool is_rdf_xml(const Opening& opening) {
  const std::string root = xml_root(opening.head);
  return root == "RDF" || root.ends_with(":RDF") ||
         (opening.head.extension == ".rdf" && !root.empty());
}

}  // namespace

const Format formats::rdf_xml{"rdfxml rdf/xml", is_rdf_xml, open_rdf_xml};

}  // namespace blendspace::input
