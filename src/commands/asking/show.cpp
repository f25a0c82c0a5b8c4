#include "api/asking/state.hpp"
#include "commands/question.hpp"
#include "text/labels.hpp"

namespace blendspace::commands {
namespace {

struct KeptDocument {
  std::string id;
  std::string title;
  std::string text;
};

Answer<KeptDocument> ask_show(const Request& request) {
  if (request.words.empty()) fail<UsageError>("give the id of a document, as `search` prints it");
  const Model& model = request.model();
  const Answer<Excerpt> found = model.ask(ExcerptQuestion{request.words});
  return model.state().answer([&](query::Session& session) {
    std::vector<KeptDocument> documents;
    for (const Excerpt& each : found.results) {
      const std::string whole = session.kept_text.find(each.id).value_or("\n");
      const std::string body = whole.substr(whole.find('\n') + 1);
      documents.push_back(
          {each.id, each.title, request.is_for_data() ? body : text::on_one_line(body)});
    }
    return documents;
  });
}

Columns<KeptDocument> show_columns(const Request& /*request*/) {
  return {
      {"id", &KeptDocument::id}, {"title", &KeptDocument::title}, {"text", &KeptDocument::text}};
}

}  // namespace

Command show_command() {
  return question({.name = "show",
                   .usage = "MODEL ID...",
                   .summary = "Print the title and the whole text of documents.\n"
                              "The model must have been built with --keep-text.",
                   .examples = {"blendspace show corpus.h5 d1"}},
                  ask_show, show_columns);
}

}  // namespace blendspace::commands
