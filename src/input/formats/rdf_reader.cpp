#include <serd/serd.h>

#include <array>

#include "core/strings.hpp"
#include "input/formats/rdf.hpp"
#include "input/lines.hpp"
#include "text/labels.hpp"

namespace blendspace::input {
namespace {

constexpr std::size_t serd_page = 4096;

std::string_view view_of(const SerdNode& node) {
  return {reinterpret_cast<const char*>(node.buf), node.n_bytes};
}

const std::uint8_t* bytes_in(const char* text) {
  return reinterpret_cast<const std::uint8_t*>(text);
}

Term::Kind kind_of(const SerdNode& node, std::string_view label) {
  if (node.type == SERD_LITERAL) return Term::Kind::literal;
  // Without a base, `<>` and `<#me>` are relative to the file itself.
  const bool is_local = node.type == SERD_BLANK || label == "<>" || label.starts_with('#');
  return is_local ? Term::Kind::local_node : Term::Kind::node;
}

}  // namespace

struct RdfReader::State {
  /// Exceptions cannot cross serd.
  template <class Work>
  static SerdStatus guarded(void* data, Work work) {
    auto& self = *static_cast<State*>(data);
    try {
      if (!self.failure) work(self);
    } catch (...) {
      self.failure = std::current_exception();
    }
    return self.failure ? SERD_ERR_UNKNOWN : SERD_SUCCESS;
  }

  static SerdStatus on_base(void* data, const SerdNode* uri) {
    return serd_env_set_base_uri(static_cast<State*>(data)->prefixes.get(), uri);
  }

  static SerdStatus on_prefix(void* data, const SerdNode* name, const SerdNode* uri) {
    return serd_env_set_prefix(static_cast<State*>(data)->prefixes.get(), name, uri);
  }

  static SerdStatus on_error(void* data, const SerdError* error) {
    return guarded(data, [&](State& self) {
      if (!self.complaint.empty()) return;
      std::array<char, 200> message{};
      std::vsnprintf(message.data(), message.size(), error->fmt, *error->args);
      self.complaint = text::excerpt(trimmed(message.data()));
      self.error_line = error->line;
    });
  }

  static SerdStatus on_statement(void* data, SerdStatementFlags /*flags*/,
                                 const SerdNode* /*graph*/, const SerdNode* subject,
                                 const SerdNode* predicate, const SerdNode* object,
                                 const SerdNode* datatype, const SerdNode* language) {
    return guarded(data, [&](State& self) {
      const std::string type = datatype != nullptr ? self.label_of(*datatype) : "";
      const std::string start = self.label_of(*subject);
      const std::string end = self.label_of(*object);
      give_statement(
          *self.sink, self.literals, {start, kind_of(*subject, start)}, self.label_of(*predicate),
          {end, kind_of(*object, end), language != nullptr ? view_of(*language) : "", type});
    });
  }

  std::string label_of(const SerdNode& node) const {
    std::string written(view_of(node));
    if (node.type == SERD_BLANK) return "_:" + written;
    if (node.type == SERD_LITERAL) return written;
    if (node.type == SERD_URI && serd_uri_string_has_scheme(node.buf)) return written;
    SerdNode whole = serd_env_expand_node(prefixes.get(), &node);
    if (whole.buf == nullptr && node.type == SERD_CURIE)
      fail<BadLine>("the prefix of '{}' is not declared; add its @prefix line",
                    text::excerpt(written));
    if (whole.buf != nullptr) written = view_of(whole);
    serd_node_free(&whole);
    return written.empty() ? "<>" : written;
  }

  recipe::Literals literals;
  std::unique_ptr<SerdEnv, void (*)(SerdEnv*)> prefixes{serd_env_new(nullptr), serd_env_free};
  std::unique_ptr<SerdReader, void (*)(SerdReader*)> reader{nullptr, serd_reader_free};
  std::function<std::size_t(char*, std::size_t)> source;
  Sink* sink = nullptr;
  std::string complaint;
  unsigned error_line = 0;
  std::exception_ptr failure;
};

RdfReader::RdfReader(RdfSyntax syntax, recipe::Literals literals, const std::string& blank_prefix)
    : state_(std::make_unique<State>(State{literals})) {
  constexpr std::array syntaxes{SERD_NTRIPLES, SERD_NQUADS, SERD_TURTLE, SERD_TRIG};
  state_->reader.reset(serd_reader_new(syntaxes.at(static_cast<std::size_t>(syntax)), state_.get(),
                                       nullptr, State::on_base, State::on_prefix,
                                       State::on_statement, nullptr));
  serd_reader_set_strict(state_->reader.get(), true);
  serd_reader_set_error_sink(state_->reader.get(), State::on_error, state_.get());
  if (!blank_prefix.empty())
    serd_reader_add_blank_prefix(state_->reader.get(), bytes_in(blank_prefix.c_str()));
}

RdfReader::~RdfReader() = default;

unsigned RdfReader::error_line() const { return state_->error_line; }

std::string RdfReader::read(std::function<std::size_t(char*, std::size_t)> source, Sink& sink) {
  State& state = *state_;
  state.sink = &sink;
  state.source = std::move(source);
  state.complaint.clear();
  const auto pull = [](void* to, std::size_t /*size*/, std::size_t count, void* data) {
    std::size_t got = 0;
    State::guarded(data, [&](State& self) { got = self.source(static_cast<char*>(to), count); });
    return got;
  };
  const SerdStatus status = serd_reader_read_source(
      state.reader.get(), pull, [](void*) { return 0; }, &state, bytes_in("input"), serd_page);
  if (state.failure) std::rethrow_exception(std::exchange(state.failure, nullptr));
  if (state.complaint.empty() && status > SERD_FAILURE)
    return reinterpret_cast<const char*>(serd_strerror(status));
  return state.complaint;
}

std::string RdfReader::read_line(std::string_view line, Sink& sink) {
  const std::string ended = std::string(line) + '\n';
  std::size_t given = 0;
  return read(
      [&](char* to, std::size_t count) {
        const std::size_t copied = ended.copy(to, count, given);
        given += copied;
        return copied;
      },
      sink);
}

Nesting::Within Nesting::step(Within now, char next) {
  constexpr int long_quotes = 3;
  switch (now) {
    case Within::syntax:
      if (next == '[' || next == '(') ++depth_;
      if ((next == ']' || next == ')') && depth_ > 0) --depth_;
      if (next == '<') return Within::iri;
      if (next == '#') return Within::comment;
      if (next != '"' && next != '\'') return now;
      quote_ = next;
      quotes_ = 1;
      return Within::opening_quotes;
    case Within::iri:
      return next == '>' ? Within::syntax : now;
    case Within::comment:
      return next == '\n' || next == '\r' ? Within::syntax : now;
    case Within::opening_quotes:
      if (next != quote_) return step(quotes_ == 1 ? Within::string : Within::syntax, next);
      if (++quotes_ < long_quotes) return now;
      quotes_ = 0;
      return Within::long_string;
    case Within::string:
      return next == quote_ ? Within::syntax : now;
    case Within::long_string:
      quotes_ = next == quote_ ? quotes_ + 1 : 0;
      return quotes_ == long_quotes ? Within::syntax : now;
  }
  return now;
}

bool Nesting::is_shallow(std::string_view bytes) {
  for (const char next : bytes) {
    if (std::exchange(is_escaped_, false)) continue;
    within_ = step(within_, next);
    is_escaped_ = next == '\\' && within_ != Within::comment;
    if (depth_ > deepest) return false;
  }
  return true;
}

}  // namespace blendspace::input
