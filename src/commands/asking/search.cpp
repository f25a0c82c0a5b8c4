#include "commands/asking/asking.hpp"
#include "core/log.hpp"
#include "core/strings.hpp"
#include "text/fields.hpp"

namespace blendspace::commands {
namespace {

SearchQuestion search_for(const std::string& wanted, const Request& request) {
  return {wanted,
          join(request.texts("not"), " "),
          request.text("ranking"),
          request.text("category"),
          request.text("in"),
          request.top()};
}

Answer<FoundDocument> ask_search(const Request& request) {
  if (request.words.empty()) fail<UsageError>("give the text to search for");
  if (request.has("queries")) fail<UsageError>("give either --batch or --queries, not both");
  const std::string wanted = join(request.words, " ");
  const Answer<Match> found = request.model().ask(search_for(wanted, request));
  return {with_excerpts(request.model(), found.results, wanted), found.warnings};
}

Answer<FoundDocument> ask_recommend(const Request& request) {
  const Answer<Match> found = request.model().ask(
      RecommendQuestion{request.words, request.text("ranking"), request.text("category"),
                        request.text("in"), request.top()});
  return {with_excerpts(request.model(), found.results, ""), found.warnings};
}

/// With --queries it prints a TREC run.
void run_search(const Request& request, Reply& reply) {
  if (!request.has("queries")) return answer(request, reply);
  constexpr Index usual_depth = 1000;
  request.allow_words(0);
  const Model& model = request.model();
  SearchQuestion asked = search_for("", request);
  if (!request.has("top")) asked.top = usual_depth;
  asked.allows_unknown = true;
  if (request.has_header()) reply.text = "query\titeration\tid\trank\tscore\trun\n";
  const char* between = request.has_header() ? "\t" : " ";
  const auto shown = [&](const std::string& id) {
    const std::string word = text::escaped_word(id);
    return request.has_header() ? text::tsv_field(word) : word;
  };
  for (const auto& [id, words] : read_queries(request.text("queries"))) {
    asked.text = words;
    const Answer<Match> found = model.ask(asked);
    if (found.results.empty() && !found.warnings.empty())
      log::warn(fmt::format("query {}: {}", id, found.warnings.front()));
    Index rank = 0;
    for (const auto& [label, score] : found.results)
      reply.text += fmt::format("{1}{0}Q0{0}{2}{0}{3}{0}{4:.8g}{0}blendspace\n", between, shown(id),
                                shown(label), ++rank, score);
    reply.drain(reply);
  }
}

const Argument document_category =
    arg::text("category", "CATEGORY", "keep the documents of this category, by id or name");
const Argument document_source = arg::text("in", "SOURCE", "keep the documents of this source");

}  // namespace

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

Command search_command() {
  return question(
      {.name = "search",
       .usage = "MODEL TEXT",
       .summary = "Rank documents for a query.\n"
                  "Each has its title and a snippet if the model was built with --keep-text.",
       .examples = {"blendspace search corpus.h5 \"lens of the eye\"",
                    "blendspace search corpus.h5 good --not bad --ranking latent",
                    "blendspace search corpus.h5 --queries queries.tsv > run.trec"},
       .arguments = {arg::text("ranking", "latent|keyword|conceptual|mixed",
                               "cosine, BM25, category trees, or all that the model has", "mixed"),
                     arg::list("not", "TEXT", "text that counts against a document"),
                     document_category, document_source,
                     arg::file("queries",
                               "print a TREC run, 1000 deep, for these rows of id and text")},
       .run = run_search},
      ask_search, document_columns);
}

Command recommend_command() {
  return question({.name = "recommend",
                   .usage = "MODEL ID...",
                   .summary = "Rank documents for a reader who liked these.",
                   .examples = {"blendspace recommend corpus.h5 d1 d2"},
                   .arguments = {arg::text("ranking", "latent|conceptual|mixed",
                                           "cosine, category trees, or both", "mixed"),
                                 document_category, document_source}},
                  ask_recommend, document_columns);
}

}  // namespace blendspace::commands
