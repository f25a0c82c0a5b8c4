#include "commands/asking/documents.hpp"

namespace blendspace::commands {

std::vector<FoundDocument> with_excerpts(const Model& model, const std::vector<Match>& found,
                                         const std::string& wanted) {
  ExcerptQuestion asked{.text = wanted};
  for (const Match& match : found) asked.ids.push_back(match.label);
  std::vector<Excerpt> excerpts =
      model.summary().has_text ? model.ask(asked).results : std::vector<Excerpt>(found.size());
  std::vector<FoundDocument> documents;
  for (std::size_t d = 0; d < found.size(); ++d) {
    excerpts[d].id = found[d].label;
    documents.push_back({std::move(excerpts[d]), found[d].score});
  }
  return documents;
}

Columns<FoundDocument> document_columns(const Request& request) {
  const bool has_text = request.model().summary().has_text;
  const bool is_read = request.form == Form::terminal;
  const auto heading = [](const Excerpt& found) {
    return found.title.empty() ? found.snippet : found.title;
  };
  // Beside a title there is no room for the snippet.
  const auto below = [](const Excerpt& found) {
    return found.title.empty() ? Value::array()
                               : Value::array({{{"score", nullptr}, {"text", found.snippet}}});
  };
  return {{"id", &Excerpt::id},
          {"score", &FoundDocument::score},
          {"text", heading, has_text && is_read},
          Column<FoundDocument>("below", below, has_text && is_read).unless_empty(),
          {"title", &Excerpt::title, has_text && !is_read},
          {"snippet", &Excerpt::snippet, has_text && !is_read},
          {"matched", &Excerpt::matched, has_text && request.is_for_data()}};
}

}  // namespace blendspace::commands
