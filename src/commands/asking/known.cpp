#include "commands/question.hpp"

namespace blendspace::commands {
namespace {

Answer<KnownAssertion> ask_known(const Request& request) {
  if (request.words.size() != 1)
    fail<UsageError>("known takes one concept; quote a label that has spaces");
  return request.model().ask(KnownQuestion{request.words.front(), request.top()});
}

Columns<KnownAssertion> known_columns(const Request& /*request*/) {
  return triple_and<KnownAssertion>(
      {{"weight", &KnownAssertion::weight},
       {"sources", &KnownAssertion::sources},
       Column<KnownAssertion>("denied_by", &KnownAssertion::denied_by).unless_empty()});
}

}  // namespace

Command known_command() {
  return question(
      {.name = "known",
       .usage = "MODEL CONCEPT",
       .summary =
           "List what the sources say of a concept, the heaviest first.\n"
           "A negative weight is a denial. A contradiction also has the sources that deny it.",
       .examples = {"blendspace known model.h5 dog --top 20"}},
      ask_known, known_columns);
}

}  // namespace blendspace::commands
