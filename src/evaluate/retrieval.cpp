#include "evaluate/retrieval.hpp"

#include <map>
#include <set>

#include "core/error.hpp"
#include "core/strings.hpp"
#include "evaluate/remarks.hpp"
#include "input/shards.hpp"
#include "input/table.hpp"
#include "text/labels.hpp"

namespace blendspace::evaluate {
namespace {

using Queries = std::vector<std::pair<std::string, std::string>>;
using Relevant = std::map<std::string, std::set<std::string>>;

/// Between tabs, commas or semicolons an id may have spaces in it.
std::vector<std::string> judgement_fields(std::string_view line) {
  for (const char separator : {'\t', ',', ';', ' '}) {
    input::FieldSplitter splitter(separator);
    std::vector<std::string> fields = input::fields_or_none(splitter, line);
    if ((fields.size() == 3 || fields.size() == 4) && parse_number(fields.back())) return fields;
  }
  return {};
}

Relevant read_relevant(const std::string& path) {
  Relevant relevant;
  bool has_data = false;
  input::for_each_line(path, [&](std::string_view line, Index /*number*/) {
    if (line.find_first_not_of(" \t,;") == std::string_view::npos || trimmed(line).starts_with('#'))
      return;
    const std::vector<std::string> fields = judgement_fields(line);
    // A header or a title may stand above the judgements.
    if (fields.empty() && has_data)
      throw input::BadLine(
          "expected a query, an optional 0, a document and its relevance; correct the line");
    if (fields.empty()) return;
    has_data = true;
    if (parse_number(fields.back()) > 0)
      relevant[fields.front()].insert(text::clean_label(fields[fields.size() - 2]));
  });
  return relevant;
}

class QuerySink : public input::Sink {
 public:
  void document(std::string_view id, std::string_view text,
                std::span<const std::string> /*categories*/) override {
    if (!ids_.emplace(id).second)
      fail<input::BadLine>("the query id '{}' is repeated; give each query an id of its own",
                           text::excerpt(id));
    queries.emplace_back(id, text);
  }
  void assertion(std::string_view /*start*/, std::string_view /*relation*/,
                 std::string_view /*end*/, double /*weight*/,
                 std::string_view /*language*/) override {
    refuse();
  }
  void cell(std::string_view /*row*/, std::string_view /*column*/, double /*value*/) override {
    refuse();
  }

  Queries queries;

 private:
  [[noreturn]] static void refuse() {
    throw input::BadLine("expected a query's id and its text; name them `id` and `text`");
  }

  std::set<std::string> ids_;
};

std::vector<Tie> ties_in(const std::vector<Scored>& ranking, const std::set<query::Item>& wanted) {
  std::vector<Tie> ties;
  for (std::size_t i = 0; i < ranking.size(); ++i) {
    if (i == 0 || ranking[i].score != ranking[i - 1].score) ties.emplace_back();
    ties.back().results += 1;
    ties.back().relevant += wanted.contains(ranking[i].item) ? 1 : 0;
  }
  return ties;
}

query::Item document_named(const query::Session& session, const std::string& id) {
  const query::Item item = session.lexicon.exact(id, model::Kind::document);
  const model::SourceSummary& source = session.model.description.sources[session.corpus.source()];
  return item == query::no_item && source.apart
             ? session.lexicon.exact(source.name + ":" + id, model::Kind::document)
             : item;
}

}  // namespace

Queries read_queries(const std::string& path) {
  QuerySink sink;
  if (input::Head(path).first_content().starts_with("{\"")) {
    input::read_alone({.paths = {path}, .format = "jsonl"}, sink);
  } else {
    input::for_each_row(
        path, {{"id qid queryid topic number"}, {"text query title question"}},
        [&](const input::Table& row) { sink.document(row.field(0), row.field(1), {}); });
  }
  return std::move(sink.queries);
}

Figures retrieval(query::Session& session, const std::string& queries_path,
                  const std::string& qrels, query::SearchOptions options) {
  const Relevant relevant = read_relevant(qrels);
  const Queries queries = read_queries(queries_path);
  options.top = std::ssize(session.corpus.documents().items());
  const std::size_t earlier_warnings = session.warnings.size();
  constexpr double early_depth = 10;
  double judged = 0;
  double answered = 0;
  double precisions = 0;
  double early = 0;
  double judgements = 0;
  double missing = 0;
  for (const auto& [id, text] : queries) {
    const auto wanted = relevant.find(id);
    if (wanted == relevant.end()) continue;
    ++judged;
    std::set<query::Item> items;
    for (const std::string& document : wanted->second)
      items.insert(document_named(session, document));
    items.erase(query::no_item);
    judgements += static_cast<double>(wanted->second.size());
    missing += static_cast<double>(wanted->second.size() - items.size());
    if (items.empty() || session.corpus.analyse(text).counts.empty()) continue;
    ++answered;
    const std::vector<Tie> ties = ties_in(query::search(session, text, options), items);
    precisions += summed_precisions(ties) / static_cast<double>(wanted->second.size());
    early += relevant_within(ties, early_depth) / early_depth;
  }
  // Each query's unknown words would drown the rest.
  session.warnings.resize(earlier_warnings);
  if (judged == 0)
    fail("no query of {} has a relevant document in {}; check that their ids agree", queries_path,
         qrels);

  const auto asked = static_cast<double>(queries.size());
  const auto in_qrels = static_cast<double>(relevant.size());
  remark(session, judged - answered, judged,
         "judged queries have no word or no relevant document that the model knows, and score 0");
  return {{"map", precisions / judged},
          {"precision10", early / judged},
          {"coverage", answered / judged},
          {"queries", judged},
          {"left_out", remark(session, asked - judged, asked,
                              "queries have no relevant document in --qrels, and are left out") +
                           remark(session, in_qrels - judged, in_qrels,
                                  "queries of --qrels are not in --queries, and are left out")},
          {"missing_documents", remark(session, missing, judgements,
                                       "relevant documents are not in the model, and count as not "
                                       "found; check that the ids agree")},
          {"candidates", static_cast<double>(options.top)}};
}

}  // namespace blendspace::evaluate
