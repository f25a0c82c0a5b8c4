#include <algorithm>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/strings.hpp"
#include "query/conditions/conditions.hpp"
#include "text/fields.hpp"
#include "text/labels.hpp"

namespace blendspace::query {
namespace {

constexpr std::string_view white_space = " \t\r\n";

struct Token {
  bool is(std::string_view word) const { return !is_quoted && lower_ascii(text) == word; }
  bool is_variable() const { return !is_quoted && text.starts_with('?'); }

  std::string text;
  /// Where it starts, in bytes.
  std::size_t at;
  bool is_quoted;
};

class ConditionParser {
 public:
  ConditionParser(Session& session, std::string_view text) : session_(session), text_(text) {}

  /// Every fault of form is found before any label is looked up.
  Conjunction parse() {
    std::vector<std::vector<Token>> clauses(1);
    for (Token& token : tokens()) {
      if (!token.is(".")) {
        clauses.back().push_back(std::move(token));
        continue;
      }
      if (clauses.back().empty()) refuse(token.at, "a condition is missing before this dot");
      clauses.emplace_back();
    }
    if (clauses.back().empty()) clauses.pop_back();
    for (const std::vector<Token>& clause : clauses) add(clause);
    if (found_.variables.empty())
      refuse(0, "there is no variable; write one as in '?x IsA bird', or ask `predict`");
    for (std::size_t v = 0; v < found_.variables.size(); ++v) require_bound(static_cast<int>(v));
    for (std::size_t c = 0; c < clauses.size(); ++c)
      look_up(std::span(clauses[c]).last(3), found_.conditions[c]);
    return found_;
  }

 private:
  std::string place(std::size_t at) const {
    const auto characters =
        std::ranges::count_if(text_.substr(0, at), [](char c) { return (c & 0xC0) != 0x80; });
    return fmt::format("the query, at character {} ('{}')", characters + 1,
                       text::excerpt(text_.substr(at)));
  }
  [[noreturn]] void refuse(std::size_t at, std::string_view cause) const {
    fail<UsageError>("{}: {}", place(at), cause);
  }

  /// Moves `at` past the closing quote. Word processors bend quotes, so those count too.
  std::string quoted(std::size_t& at, std::string_view opening, std::string_view closing) const {
    const std::size_t first = at;
    std::string inside;
    for (at += opening.size(); at < text_.size(); ++at) {
      const std::string_view rest = text_.substr(at);
      if (rest.starts_with(closing)) {
        at += closing.size();
        return inside;
      }
      if (rest.starts_with("\\\"") || rest.starts_with("\\\\")) ++at;
      inside += text_[at];
    }
    refuse(first, "this quote is not closed; end the label with another");
  }

  std::vector<Token> tokens() const {
    std::vector<Token> all;
    for (std::size_t at = 0; (at = text_.find_first_not_of(white_space, at)) < text_.size();) {
      const std::size_t first = at;
      if (text_[at] == '"' || text_.substr(at).starts_with("“")) {
        all.push_back(
            {text_[at] == '"' ? quoted(at, "\"", "\"") : quoted(at, "“", "”"), first, true});
        continue;
      }
      at = std::min(text_.size(), text_.find_first_of(white_space, at));
      std::string_view word = text_.substr(first, at - first);
      // No variable ends in a dot, so that is the end of its condition.
      if (word.starts_with('?') && word.ends_with('.')) word = text_.substr(first, --at - first);
      const bool is_iri = text::is_bracketed_iri(word);
      all.push_back({std::string(is_iri ? word.substr(1, word.size() - 2) : word), first, is_iri});
    }
    return all;
  }

  Operand operand(const Token& token) {
    if (token.is("_") || token.is("?"))
      refuse(token.at, "an open end needs a name here; write it as ?x");
    if (!token.is_variable()) return {};
    std::vector<std::string>& names = found_.variables;
    const auto position = std::ranges::find(names, token.text.substr(1)) - names.begin();
    if (position == most_variables)
      refuse(token.at, fmt::format("the limit is {} variables; ask in two steps", most_variables));
    if (position == std::ssize(names)) {
      names.push_back(token.text.substr(1));
      first_uses_.push_back(token.at);
    }
    return {static_cast<int>(position)};
  }

  void add(std::span<const Token> clause) {
    const std::size_t at = clause.front().at;
    const bool is_negated = clause.size() != 3 && clause.front().is("not");
    if (is_negated) clause = clause.subspan(1);
    if (clause.size() != 3)
      refuse(at,
             fmt::format("a condition is START RELATION END, and this has {}; put ' . ' between "
                         "conditions, and a label with spaces in double quotes",
                         counted(std::ssize(clause), "word")));
    if (clause[1].is_variable() || clause[1].is("_"))
      refuse(clause[1].at, "a relation cannot be open; name one, or ask `predict` with _");
    if (found_.conditions.size() == most_conditions)
      refuse(at, fmt::format("the limit is {} conditions; leave some out", most_conditions));
    found_.conditions.push_back({operand(clause[0]), 0, operand(clause[2]), is_negated});
    if (!clause[0].is_variable() && !clause[2].is_variable())
      refuse(at, "this condition has no variable; leave it out, or ask `predict` about it");
  }

  void require_bound(int variable) const {
    if (std::ranges::any_of(found_.conditions, [&](const Condition& each) {
          return !each.is_negated &&
                 (each.start.variable == variable || each.end.variable == variable);
        }))
      return;
    refuse(first_uses_[variable],
           fmt::format("?{} stands only after `not`; add a condition that says what it is",
                       found_.variables[variable]));
  }

  void look_up(std::span<const Token> clause, Condition& condition) {
    const auto at_token = [&](const Token& token, auto find) {
      try {
        return find(token.text);
      } catch (const Damaged&) {
        throw;
      } catch (const InputError& error) {
        fail("{}: {}", place(token.at), error.what());
      }
    };
    const auto concept_of = [&](const std::string& label) {
      return static_cast<Concept>(session_.require(label));
    };
    condition.relation = at_token(clause[1], [&](const std::string& name) {
      return static_cast<Relation>(session_.lexicon.require_relation(name));
    });
    if (condition.start.variable < 0) condition.start.constant = at_token(clause[0], concept_of);
    if (condition.end.variable < 0) condition.end.constant = at_token(clause[2], concept_of);
  }

  Session& session_;
  std::string_view text_;
  Conjunction found_;
  std::vector<std::size_t> first_uses_;
};

}  // namespace

Conjunction parse_conditions(Session& session, std::string_view text) {
  require_utf8(text);
  return ConditionParser(session, text).parse();
}

}  // namespace blendspace::query
