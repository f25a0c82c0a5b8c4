#include "commands/asking/asking.hpp"

namespace blendspace::commands {
namespace {

struct ClassifiedDocument {
  std::string id;
  std::vector<CategoryWeight> categories;
};

Columns<ClassifiedDocument> classify_columns(const Request& request) {
  const bool is_tree = request.is_for_text();
  const auto name = [is_tree](const CategoryWeight& each) {
    return is_tree ? std::string(2 * (each.level - 1), ' ') + plain(each.name) : each.name;
  };
  const auto parent = [](const CategoryWeight& each) {
    return each.parent ? Value(*each.parent) : Value();
  };
  const auto labels = [is_tree](const ClassifiedDocument& document) {
    std::vector<std::string> ids;
    for (const CategoryWeight& each : document.categories) {
      if (each.is_label) ids.push_back(each.id);
    }
    // A tree shows a single label well enough, as its heaviest leaf.
    return is_tree && ids.size() < 2 ? std::nullopt : std::optional(ids);
  };
  const Columns<CategoryWeight> category{{"level", &CategoryWeight::level},
                                         {"category", &CategoryWeight::id},
                                         {"weight", &CategoryWeight::weight},
                                         {"label", name},
                                         {"parent", parent, !is_tree}};
  return {{"id", &ClassifiedDocument::id},
          {"labels", labels, !request.has_header()},
          Column<ClassifiedDocument>("categories", &ClassifiedDocument::categories, category)
              .unless_empty(is_tree),
          {"labels", labels, request.has_header()}};
}

void run_classify(const Request& request, Reply& reply) {
  const Columns<ClassifiedDocument> columns = classify_columns(request);
  const auto classify = [&](const NewItem& document) {
    const Answer<CategoryWeight> found =
        request.model().ask(ClassifyQuestion{document, request.top(), request.has("closest")});
    return results_of<ClassifiedDocument>({{{document.label, found.results}}, found.warnings},
                                          columns);
  };
  reply.headings = headings_of(columns);
  NewItems(request).list(classify, reply);
}

}  // namespace

Command classify_command() {
  return {.name = "classify",
          .usage = "MODEL PATH...",
          .summary =
              "Give documents their categories, with a tree of weights.\n"
              "Children add to their parents. A document that fits no category gets none. The "
              "model must have been built from labelled documents.",
          .examples = {"blendspace classify indexed.h5 new.jsonl --top 5"},
          .arguments = with_reading_arguments(
              {arg::integer("top", "how many categories for each document", ClassifyQuestion().top),
               arg::flag("closest", "list the nearest categories even where none fits")}),
          .takes = Takes::files,
          .launch = Launch::under_launcher,
          .run = run_classify};
}

}  // namespace blendspace::commands
