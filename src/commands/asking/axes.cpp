#include <algorithm>

#include "commands/asking/asking.hpp"
#include "core/strings.hpp"

namespace blendspace::commands {
namespace {

struct ListedAxis : AxisEnds {
  Index number = 0;
  std::vector<FoundDocument> excerpts = {};
  /// Whether any axis of the answer has some.
  bool lists_phrases = false;
};

std::vector<std::string> labels_in(const std::vector<Match>& matches) {
  std::vector<std::string> labels(matches.size());
  std::ranges::transform(matches, labels.begin(), &Match::label);
  return labels;
}

Answer<ListedAxis> ask_axes(const Request& request) {
  if (!request.words.empty())
    fail<UsageError>("axes takes the model alone; {} chooses how many", request.spelled("count"));
  // Each takes a line or two.
  constexpr Index documents_with_text = 3;
  const Model& model = request.model();
  const Index documents =
      request.integer("documents")
          .value_or(model.summary().has_text ? std::min(documents_with_text, request.top())
                                             : request.top());
  const Answer<AxisEnds> found = model.ask(
      AxesQuestion{request.integer("count"), request.top(), request.text("ranking"), documents});
  const bool has_phrases = std::ranges::any_of(
      found.results, [](const AxisEnds& ends) { return !ends.phrases.empty(); });
  Answer<ListedAxis> listed{.warnings = found.warnings};
  for (const AxisEnds& ends : found.results)
    listed.results.push_back(
        {ends, std::ssize(listed.results) + 1,
         with_excerpts(model, ends.documents, join(labels_in(ends.positive), " ")), has_phrases});
  return listed;
}

Columns<ListedAxis> axes_columns(const Request& request) {
  const ModelSummary& about = request.model().summary();
  const bool is_data = request.is_for_data();
  // A table has the labels without their scores.
  const auto matches = [&](const char* name, std::vector<Match> AxisEnds::*list, bool shown,
                           const char* key = "label") {
    if (is_data) return Column<ListedAxis>(name, list, scores_by(key), shown);
    return Column<ListedAxis>(
        name, [list](const AxisEnds& ends) { return labels_in(ends.*list); }, shown);
  };
  const auto phrases = [](const ListedAxis& axis) {
    return axis.lists_phrases ? std::optional(labels_in(axis.phrases)) : std::nullopt;
  };
  const bool lists_documents =
      about.has_documents && !(request.is_for_text() && request.integer("documents") == 0);
  Columns<FoundDocument> excerpt = document_columns(request);
  std::ranges::find(excerpt, "score", &Column<FoundDocument>::name)->is_shown =
      !request.has_header();
  return {{"axis", &ListedAxis::number},
          {"value", &AxisEnds::value},
          {"coherence", &AxisEnds::coherence, about.has_topics},
          matches(about.has_topics ? "words" : "positive", &AxisEnds::positive, true),
          matches("negative", &AxisEnds::negative, !about.has_topics),
          {"documents", &ListedAxis::excerpts, excerpt, lists_documents && about.has_text},
          matches("documents", &AxisEnds::documents, lists_documents && !about.has_text, "id"),
          matches("phrases", &AxisEnds::phrases, about.has_topics && is_data),
          {"phrases", phrases, about.has_topics && !is_data}};
}

}  // namespace

Command axes_command() {
  return question(
      {.name = "axes",
       .usage = "MODEL",
       .summary = "List the ends of each axis, or each topic's words, phrases and best documents.",
       .examples = {"blendspace axes model.h5 --count 5 --top 8"},
       .arguments =
           {arg::integer("count", "how many axes or topics (default: all)"),
            arg::integer(
                "documents",
                "how many documents for each (default: as --top, or 3 where their text is kept)",
                {}, 0),
            arg::text("ranking", "relevance|probability",
                      "relevance marks down a topic's words that other topics have too (default: "
                      "relevance, but probability for a classic model)")}},
      ask_axes, axes_columns);
}

}  // namespace blendspace::commands
