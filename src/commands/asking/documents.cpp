#include "commands/asking/documents.hpp"

#include "cli/asking/question.hpp"

namespace blendspace::cli {

Json listed_documents(const Model& model, const Arguments& arguments,
                      const std::vector<Match>& documents, const std::string& wanted) {
  Json rows = listed(documents, "id");
  if (!model.summary().has_text) return rows;
  ExcerptQuestion question{.text = wanted};
  for (const Match& document : documents) question.ids.push_back(document.label);
  const std::vector<Excerpt> excerpts = model.ask(question).results;
  const bool is_for_reading = is_terminal() && !arguments.has("json") && !arguments.has("header");
  for (std::size_t d = 0; d < excerpts.size(); ++d) {
    const auto& [id, title, snippet, matched] = excerpts[d];
    if (is_for_reading) {
      rows[d]["text"] = title.empty() ? snippet : title;
      // Beside a title there is no room, so it goes below.
      if (!title.empty()) rows[d]["below"] = Json::array({{{"score", nullptr}, {"text", snippet}}});
      continue;
    }
    rows[d].update({{"title", title}, {"snippet", snippet}});
    if (arguments.has("json")) rows[d]["matched"] = matched;
  }
  return rows;
}

}  // namespace blendspace::cli
